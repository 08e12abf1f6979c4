package project

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// hook is a file or link in a folder of hooks, or a link in that folder's place.
type hook struct {
	mode fs.FileMode
	size int64
	// text is a link's target.
	text string
}

// MovedHook is one that was moved to where git does not look, and not removed:
// the person may have written it.
type MovedHook struct{ From, To string }

// eachHook follows no link. It takes in every file, since one hook can run another.
func eachHook(dirs []string, visit func(dir, path string, info fs.FileInfo) error) error {
	for _, dir := range dirs {
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if os.IsNotExist(err) || err == nil && (entry.IsDir() || strings.HasSuffix(path, ".sample")) {
				return nil
			}
			if err != nil {
				return err
			}
			info, err := entry.Info()
			if err != nil || !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink {
				return err
			}
			return visit(dir, path, info)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func readHook(path string, info fs.FileInfo) (hook, error) {
	if info.Mode().IsRegular() {
		text, err := os.ReadFile(path)
		return hook{info.Mode(), info.Size(), string(text)}, err
	}
	target, err := os.Readlink(path)
	return hook{info.Mode(), info.Size(), target}, err
}

func (h hook) write(path string) error {
	if !h.mode.IsRegular() {
		return os.Symlink(h.text, path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(h.text)
	return cmp.Or(err, file.Chmod(h.mode), file.Close())
}

func readHooks(dirs []string) (map[string]hook, error) {
	hooks := map[string]hook{}
	return hooks, eachHook(dirs, func(_, path string, info fs.FileInfo) (err error) {
		hooks[path], err = readHook(path, info)
		return err
	})
}

func restoreHooks(dirs []string, before map[string]hook, mayChange func(path string) bool) (moved []MovedHook, err error) {
	aside := map[string]string{}
	err = eachHook(dirs, func(dir, path string, info fs.FileInfo) (err error) {
		if was, ok := before[path]; ok && was.size == info.Size() {
			if now, _ := readHook(path, info); now == was {
				return nil
			}
		}
		if !mayChange(filepath.Dir(path)) {
			return nil
		}
		if aside[dir] == "" {
			aside[dir], err = os.MkdirTemp(filepath.Dir(dir), "hooks-undone-")
			if err != nil {
				return err
			}
		}
		to := filepath.Join(aside[dir], cmp.Or(strings.TrimPrefix(path, dir), filepath.Base(dir)))
		if err := cmp.Or(os.MkdirAll(filepath.Dir(to), 0o755), os.Rename(path, to)); err != nil {
			return err
		}
		moved = append(moved, MovedHook{path, to})
		for old, h := range before {
			if old == path || strings.HasPrefix(old, path+"/") {
				if err := cmp.Or(os.MkdirAll(filepath.Dir(old), 0o755), h.write(old)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return moved, err
}
