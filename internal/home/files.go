package home

import (
	"cmp"
	"os"
	"path/filepath"
	"time"
)

// Exists reports whether anything is at a path, be it a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Settled reports whether any change after a moment would alter a file's time of
// change. File times move in ticks, so one in the tick of the last leaves no trace.
func Settled(changed, at time.Time) bool {
	tick := 20 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return at.Sub(changed) > tick
}

// Draft ends the name of a file that is still being written.
const Draft = ".new"

// Save writes a private file, so that a crash leaves the old content or the new.
func Save(path string, content []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, "."+filepath.Base(path)+"-*"+Draft)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := cmp.Or(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
