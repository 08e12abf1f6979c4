package gocache

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/cache"
)

// safeFromTrimming is how long after its last use a file of the person's can be used where it lies.
// Their Go removes it after five days, which might be in the middle of our build.
const safeFromTrimming = 4 * 24 * time.Hour

// These start the two kinds of entry that are never taken from the person.
var (
	// testLog leads to a test's cached result, and a test that they ran has not been run here.
	testLog = []byte("# test log\n")
	// folderIndex quotes a folder's files, and Go finds it without reading them, so they could be hidden ones.
	folderIndex = []byte("go index v")
)

// readTheirs looks an action up in the person's cache, and says when they last
// used it. The library's reader would mark their files as used.
func readTheirs(dir string, action cache.ActionID) (found entry, used time.Time, ok bool) {
	if dir == "" {
		return entry{}, time.Time{}, false
	}
	path := func(id [cache.HashSize]byte, kind string) string {
		return filepath.Join(dir, fmt.Sprintf("%02x/%x-%s", id[0], id, kind))
	}
	index, _ := os.ReadFile(path(action, "a"))
	var id, output []byte
	var made int64
	_, err := fmt.Sscanf(string(index), "v1 %x %x %d %d\n", &id, &output, &found.Size, &made)
	if err != nil || !bytes.Equal(id, action[:]) || len(output) != cache.HashSize {
		return entry{}, time.Time{}, false
	}
	found.OutputID = cache.OutputID(output)
	found.Time = time.Unix(0, made)
	found.file = path(found.OutputID, "d")

	file, err := os.Open(found.file)
	if err != nil {
		return entry{}, time.Time{}, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() != found.Size {
		return entry{}, time.Time{}, false
	}
	start, err := io.ReadAll(io.LimitReader(file, int64(max(len(testLog), len(folderIndex)))))
	return found, info.ModTime(), err == nil && !bytes.HasPrefix(start, testLog) && !bytes.HasPrefix(start, folderIndex)
}
