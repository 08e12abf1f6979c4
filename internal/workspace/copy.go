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
	var names []string
	for _, name := range f.record.Copy {
		// The user chose this path, so a link here is followed. Those below stay links.
		top, err := filepath.EvalSymlinks(filepath.Join(f.src.root, name))
		if err == nil {
			err = filepath.WalkDir(top, func(p string, d fs.DirEntry, err error) error {
				if err == nil && !d.IsDir() {
					names = append(names, name+p[len(top):])
				}
				return err
			})
		}
		if err != nil {
			return fmt.Errorf("copy %s from the project: %w", name, err)
		}
	}
	hidden, err := git.Match(ctx, f.record.Hidden, names)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return nil
	}
	tracked, err := f.trackedPaths(ctx)
	if err != nil {
		return err
	}
	skipped := newPathSet(hidden)
	for _, name := range names {
		if tracked.has(name) || skipped.has(name) {
			continue
		}
		// The commit's files stay as they are, or a round would not be of the commit.
		if tracked.overlaps(name) {
			return fmt.Errorf("copy %s from the project: the commit has a file or folder in its way", name)
		}
		if err := f.copyFile(root, name); err != nil {
			return fmt.Errorf("copy %s from the project: %w", name, err)
		}
	}
	return nil
}

// removeCopies removes the files that were copied in and are no longer wanted.
func (f *folder) removeCopies(ctx context.Context, root *os.Root, before, wanted []string) error {
	for _, name := range before {
		if slices.Contains(wanted, name) || !throughFolders(root, name) {
			continue
		}
		tracked, err := f.trackedPaths(ctx)
		if err == nil && !tracked.overlaps(name) {
			err = removeAll(root, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) copyFile(root *os.Root, name string) error {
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
