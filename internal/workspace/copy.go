package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/git"
)

// copyIn brings in the files and folders that the target names. A file that the
// commit has, or that is hidden, is not copied.
func (f *folder) copyIn(ctx context.Context, root *os.Root) error {
	var entries []git.Entry
	for _, name := range f.record.Copy {
		// The user chose this path, so a link here is followed. Those below stay links.
		top, err := filepath.EvalSymlinks(filepath.Join(f.src.root, name))
		if err == nil {
			err = filepath.WalkDir(top, func(p string, d fs.DirEntry, err error) error {
				if err == nil && !d.IsDir() {
					entries = append(entries, git.Entry{Path: name + p[len(top):]})
				}
				return err
			})
		}
		if err != nil {
			return fmt.Errorf("copy %s from the project: %w", name, err)
		}
	}
	entries, _, err := f.view.split(ctx, entries)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if f.files.find(e.Path) != nil {
			continue
		}
		if err := f.copyFile(root, e.Path); err != nil {
			return fmt.Errorf("copy %s from the project: %w", e.Path, err)
		}
	}
	return nil
}

func (f *folder) copyFile(root *os.Root, name string) error {
	// The commit's files stay as they are, or a round would not be of the commit.
	for dir := range lineage(name) {
		if e := f.files.find(dir); e != nil && e.Mode != git.ModeSubmodule || len(f.files.under(name)) > 0 {
			return errors.New("the commit has a file or folder in its way")
		}
	}
	from := filepath.Join(f.src.root, name)
	if target, err := os.Readlink(from); err == nil && !slices.Contains(f.record.Copy, name) {
		return errors.Join(makeFolders(root, filepath.Dir(name)), removeAll(root, name), root.Symlink(target, name))
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	return create(root, name, info.Mode().Perm(), func(w io.Writer) error {
		_, err := io.Copy(w, in)
		return err
	})
}
