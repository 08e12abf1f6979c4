package pool

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// maxCopies bounds the --copy files, which travel with every step.
const maxCopies = 8 << 20

// copiedFile is a file or a link that --copy names.
type copiedFile struct {
	Path    string      `json:"path"`
	Mode    fs.FileMode `json:"mode"`
	Content []byte      `json:"content"`
}

// readCopies reads the named files and folders of a project, less the hidden ones.
func readCopies(ctx context.Context, root string, names, hidden []string) (files []copiedFile, err error) {
	remaining := int64(maxCopies)
	for _, name := range names {
		// The person chose this path, so a link here is followed. Those below stay links.
		top, err := filepath.EvalSymlinks(filepath.Join(root, name))
		if err == nil {
			err = filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
				if err != nil || info.IsDir() {
					return err
				}
				remaining -= info.Size() + int64(len(path))
				if remaining < 0 {
					return fmt.Errorf("at most %d MiB go to a worker; make the files in a setup step, or set the loop's pool to %s",
						maxCopies>>20, loop.LocalPool)
				}
				content, err := contentOf(path, info.Mode())
				files = append(files, copiedFile{filepath.Clean(name) + path[len(top):], info.Mode(), content})
				return err
			})
		}
		if err != nil {
			return nil, fmt.Errorf("copy %s from the project: %w", name, err)
		}
	}
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	unwanted, err := git.Match(ctx, hidden, paths)
	slices.Sort(unwanted)
	return slices.DeleteFunc(files, func(f copiedFile) bool {
		_, found := slices.BinarySearch(unwanted, f.Path)
		return found
	}), err
}

func contentOf(path string, mode fs.FileMode) ([]byte, error) {
	if mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		return []byte(target), err
	}
	if !mode.IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return os.ReadFile(path)
}

// writeCopies puts the files where a step looks for them: in the project's checkout.
// Other steps may be reading there, so each file is replaced in one move.
func writeCopies(dir string, names []string, files []copiedFile) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	sent := map[string]bool{}
	for _, f := range files {
		sent[f.Path] = true
		fresh := ".git/copy-" + rand.Text()
		if f.Mode&fs.ModeSymlink != 0 {
			err = root.Symlink(string(f.Content), fresh)
		} else {
			err = root.WriteFile(fresh, f.Content, f.Mode.Perm())
		}
		if err := errors.Join(err, root.MkdirAll(filepath.Dir(f.Path), 0o700), root.Rename(fresh, f.Path)); err != nil {
			return err
		}
	}
	for _, name := range names {
		err := fs.WalkDir(root.FS(), filepath.Clean(name), func(path string, d fs.DirEntry, err error) error {
			switch {
			case errors.Is(err, fs.ErrNotExist):
				return root.MkdirAll(path, 0o700) // It is empty, or all hidden.
			case err != nil || sent[path]:
				return err
			case path == ".git":
				return fs.SkipDir
			case d.IsDir():
				return nil
			}
			return root.Remove(path)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
