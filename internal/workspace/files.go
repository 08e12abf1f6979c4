package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Remove deletes a folder of workspaces and trees, read-only folders in it
// included. Close them first. The error names what is left.
func Remove(dir string) error {
	parent, err := os.OpenRoot(filepath.Dir(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		defer parent.Close()
		err = removeAll(parent, filepath.Base(dir))
	}
	if err != nil {
		return fmt.Errorf("%s is left on disk: %w", dir, err)
	}
	return nil
}

// Empty leaves a private, empty folder at dir, in place of whatever is there.
func Empty(dir string) error {
	if err := Remove(dir); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o700)
}

func removeAll(root *os.Root, name string) error {
	if root.RemoveAll(name) == nil {
		return nil
	}
	unlock(root, name)
	return root.RemoveAll(name)
}

// unlock gives the owner all rights on a folder and those below it.
func unlock(root *os.Root, name string) {
	if info, err := root.Lstat(name); err != nil || !info.IsDir() {
		return
	}
	_ = root.Chmod(name, 0o700)
	children, _ := readDir(root, name)
	for _, child := range children {
		if child.IsDir() {
			unlock(root, name+"/"+child.Name())
		}
	}
}

func readDir(root *os.Root, name string) ([]fs.DirEntry, error) {
	d, err := root.OpenFile(name, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	return d.ReadDir(-1)
}

func removeEmptyParents(root *os.Root, name string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if err := root.Remove(dir); err != nil {
			return
		}
	}
}

// throughFolders reports whether all that lies above a path is a real folder.
// An os.Root keeps links from leading outside, but follows those that stay in.
func throughFolders(root *os.Root, name string) bool {
	for dir := range pathAndParents(path.Dir(name)) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

// makeFolders makes a folder and those above it, in place of whatever else is there.
func makeFolders(root *os.Root, name string) error {
	for _, dir := range slices.Backward(slices.Collect(pathAndParents(name))) {
		info, err := root.Lstat(dir)
		switch {
		case err != nil || !info.IsDir():
			_ = root.Remove(dir)
			err = root.Mkdir(dir, 0o777)
		case info.Mode()&0o700 != 0o700:
			err = root.Chmod(dir, info.Mode()|0o700)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// create makes a new file in place of whatever is there, so that nothing is
// written through a link, hard or soft.
func create(root *os.Root, name string, mode fs.FileMode, fill func(io.Writer) error) error {
	if err := errors.Join(makeFolders(root, path.Dir(name)), removeAll(root, name)); err != nil {
		return err
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return errors.Join(fill(f), f.Close())
}

// put makes a file hold some content, and leaves it alone if it does.
func put(root *os.Root, name string, mode fs.FileMode, content []byte) error {
	if now, err := readRegular(root, name, int64(len(content))+1); err == nil && bytes.Equal(now, content) {
		return nil
	}
	return create(root, name, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// openRegular opens a file that is neither a link nor one that blocks a reader.
func openRegular(root *os.Root, name string) (*os.File, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || !throughFolders(root, name) {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	if info.Mode()&0o400 == 0 {
		_ = root.Chmod(name, info.Mode()|0o400)
	}
	return root.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0)
}

// readRegular returns up to limit bytes of a regular file.
func readRegular(root *os.Root, name string, limit int64) ([]byte, error) {
	f, err := openRegular(root, name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit))
}

// copyOut writes the content of a regular file to w.
func copyOut(root *os.Root, name string, w io.Writer) error {
	in, err := openRegular(root, name)
	if err != nil {
		return err
	}
	defer in.Close()
	_, err = io.Copy(w, in)
	return err
}

// regularFiles lists what it can of the files below a folder, following no link.
func regularFiles(root *os.Root, dir string) []string {
	if !throughFolders(root, dir+"/file") {
		return nil
	}
	var names []string
	children, _ := readDir(root, dir)
	for _, child := range children {
		name := dir + "/" + child.Name()
		if child.IsDir() {
			names = append(names, regularFiles(root, name)...)
		} else if child.Type().IsRegular() {
			names = append(names, name)
		}
	}
	return names
}
