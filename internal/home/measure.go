package home

import (
	"io/fs"
	"path/filepath"
	"time"
)

// A Measurement is what a file or folder takes up, and when anything in it last changed.
type Measurement struct {
	Bytes   int64
	Changed time.Time
}

// Measure passes over what it cannot read.
func Measure(path string) (m Measurement) {
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, _ error) error {
		if info == nil {
			return nil
		}
		if info.Mode().IsRegular() {
			m.Bytes += info.Size()
		}
		if info.ModTime().After(m.Changed) {
			m.Changed = info.ModTime()
		}
		return nil
	})
	return m
}
