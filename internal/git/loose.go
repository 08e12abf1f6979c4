package git

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// MaxSmall is the size up to which it is cheaper to handle a file than to call git.
const MaxSmall = 1 << 20

// Recent returns a small object that is in no pack yet, as those of a new
// snapshot are. It takes a tenth of the time that asking git does.
func (o *Objects) Recent(kind, id string) (content []byte, ok bool) {
	file, err := os.Open(filepath.Join(o.dir, id[:2], id[2:]))
	if err != nil {
		return nil, false
	}
	defer file.Close()
	if o.deflated.Reset(file); o.inflater == nil {
		o.inflater, err = zlib.NewReader(&o.deflated)
	} else {
		err = o.inflater.(zlib.Resetter).Reset(&o.deflated, nil)
	}
	if err != nil {
		return nil, false
	}
	in := bufio.NewReaderSize(o.inflater, 64)
	header, _ := in.ReadSlice(0)
	size, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(string(header), kind+" "), "\x00"))
	if err != nil || size < 0 || size > MaxSmall {
		return nil, false
	}
	content = make([]byte, size)
	_, err = io.ReadFull(in, content)
	return content, err == nil && o.format.ID(kind, content) == id
}

// A compressor's tables take longer to allocate than a tree takes to write.
var compressors = sync.Pool{New: func() any {
	z, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return z
}}

func deflate(to *bytes.Buffer, parts ...[]byte) {
	z := compressors.Get().(*zlib.Writer)
	defer compressors.Put(z)
	z.Reset(to)
	for _, part := range parts {
		_, _ = z.Write(part)
	}
	_ = z.Close()
}

// Write stores a loose object, as git would, and returns its ID.
func (o *Objects) Write(kind string, content []byte) (string, error) {
	id := o.format.ID(kind, content)
	dir := filepath.Join(o.dir, id[:2])
	path := filepath.Join(dir, id[2:])
	// One that is there already only needs to look new, or git might prune it.
	if info, err := os.Stat(path); err == nil && info.Size() > 0 && os.Chtimes(path, time.Time{}, time.Now()) == nil {
		return id, nil
	}

	var packed bytes.Buffer
	deflate(&packed, fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content)

	// The store's own permissions carry core.sharedRepository, if it is set.
	store, err := os.Stat(o.dir)
	if err != nil {
		return "", err
	}
	if os.Mkdir(dir, 0o700) == nil {
		_ = os.Chmod(dir, store.Mode())
	}
	f, err := os.CreateTemp(dir, "tmp_obj_")
	if err != nil {
		return "", err
	}
	_, err = f.Write(packed.Bytes())
	if err = errors.Join(err, f.Chmod(store.Mode()&0o444), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return id, err
}
