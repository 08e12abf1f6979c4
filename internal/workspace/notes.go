package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// The files in a workspace that outlive a step and are never committed.
const (
	ProgressFile = ".rondo/PROGRESS.md"
	MemoryFile   = ".rondo/MEMORY.md"
)

func isNotes(path string) bool { return path == ProgressFile || path == MemoryFile }

// WriteNotes makes the workspace hold one of the two notes files and not the
// other. With an empty name it holds neither. Call it after Sync.
func (w *Workspace) WriteNotes(name, text string) error {
	if name != "" && !isNotes(name) {
		return fmt.Errorf("%s is not a notes file", name)
	}
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, other := range []string{ProgressFile, MemoryFile} {
		if other != name && throughFolders(root, other) {
			if err := removeAll(root, other); err != nil {
				return err
			}
		}
	}
	if name == "" {
		return nil
	}
	return put(root, name, 0o644, []byte(text))
}

// ReadNotes returns the first limit bytes of a notes file as valid UTF-8, and
// whether there were more. A missing file is empty. Anything but a regular
// file in its place is an error.
func (w *Workspace) ReadNotes(name string, limit int) (text string, cut bool, err error) {
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return "", false, err
	}
	defer root.Close()
	content, err := readRegular(root, name, int64(limit)+1)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return strings.ToValidUTF8(string(content[:min(limit, len(content))]), ""), len(content) > limit, err
}
