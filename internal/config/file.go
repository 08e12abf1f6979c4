package config

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"
)

// File is config.yaml as a running server sees it. It is safe for concurrent use.
type File struct {
	path string

	mu   sync.Mutex
	seen os.FileInfo // nil when the file must be read again
	// absent is set while good holds the defaults, for want of a file.
	absent bool
	// read is set once good has come from the file, or from its absence.
	read bool
	good Config
	err  error
}

// Open returns the File at path, which need not exist.
func Open(path string) *File { return &File{path: path, good: Default()} }

// Current returns the settings, at the cost of one stat unless the file has
// changed. While the file is wrong it returns the error with the last good
// settings, so that a slip in an editor does not lift a budget.
func (f *File) Current() (Config, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	info, err := os.Stat(f.path)
	absent := errors.Is(err, fs.ErrNotExist)
	if absent && f.absent || err == nil && f.seen != nil && unchanged(info, f.seen) {
		return f.good, f.err
	}
	var c Config
	c, f.err = Load(f.path)
	if f.err == nil {
		f.good = c
		f.read = true
	}
	f.absent = absent && f.err == nil
	// File times are coarse: a file this fresh could change again unnoticed.
	f.seen = nil
	if err == nil && time.Since(info.ModTime()) > 2*time.Second {
		f.seen = info
	}
	return f.good, f.err
}

// Unread returns what is wrong with the file if it has never been read, so that
// there are no last good settings and Current returns only the defaults.
func (f *File) Unread() error {
	_, err := f.Current()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.read {
		return nil
	}
	return err
}

func unchanged(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
