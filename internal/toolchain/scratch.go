package toolchain

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rondo/rondo/internal/proc"
)

// SharedMemory is Linux's folder for shared memory. Python's multiprocessing makes its locks
// there, and has to read them.
const SharedMemory = "/dev/shm"

// Scratch returns the shared folders in which the person's test runs, or a round,
// may have left the text of any file. A sandboxed build has its own TMPDIR.
func Scratch(env []string) []string {
	dirs := []string{"/tmp", "/var/tmp"}
	if own := userEnv(env).get("TMPDIR"); filepath.IsAbs(own) {
		dirs = append(dirs, own)
	}
	if SharedMemoryHoldsFiles() {
		dirs = append(dirs, SharedMemory)
	}
	return dirs
}

// WithoutScratch points at temp the programs that use /tmp whatever TMPDIR says: zsh,
// for every here-document, and the JVM.
func WithoutScratch(env []string, temp string) []string {
	option := `-Djava.io.tmpdir="` + temp + `"`
	java := option + " " + strings.TrimPrefix(proc.Getenv(env, "JAVA_TOOL_OPTIONS"), option)
	return proc.Setenv(env, "TMP="+temp, "TEMP="+temp, "TMPPREFIX="+filepath.Join(temp, "zsh"), "JAVA_TOOL_OPTIONS="+strings.TrimSpace(java))
}

// SharedMemoryHoldsFiles reports whether this user has put more there than shared
// memory: a folder, or text.
func SharedMemoryHoldsFiles() bool { return holdsFiles(SharedMemory) }

func holdsFiles(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		info, err := entry.Info()
		if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
			return false
		}
		path := filepath.Join(dir, entry.Name())
		if info.IsDir() {
			inside, _ := os.ReadDir(path)
			return len(inside) > 0
		}
		return info.Mode().IsRegular() && isText(path)
	})
}

func isText(path string) bool {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 512))
	return len(start) > 0 && !bytes.Contains(start, []byte{0})
}
