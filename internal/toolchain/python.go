package toolchain

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed sitecustomize.py
var siteCustomize string

// mapPython returns a folder for PYTHONPATH, whose start-up module makes
// editable installs import from the tree and not from the checkout. Working
// inside Python, it needs no guess at which interpreter a command will run.
func mapPython(s Site) (string, error) {
	if s.Checkout == "" || s.Checkout == s.Tree {
		return "", nil
	}
	places, err := json.Marshal([]string{s.Checkout, s.Tree})
	if err != nil {
		return "", err
	}
	temp, err := os.OpenRoot(s.Temp)
	if err != nil {
		return "", err
	}
	defer temp.Close()
	// Anything may lie here if the folder was used before, a named pipe included.
	const folder, module = "rondo-python", "rondo-python/sitecustomize.py"
	if err := temp.RemoveAll(folder); err != nil {
		return "", err
	}
	if err := temp.Mkdir(folder, 0o700); err != nil {
		return "", err
	}
	// A JSON list of strings is Python too.
	source := fmt.Appendf(nil, "%s\n\n_start(*%s)\n", siteCustomize, places)
	return filepath.Join(s.Temp, folder), temp.WriteFile(module, source, 0o600)
}

// editableSources returns the folders of the checkout that the person's virtual
// environments import from. A command that sets PYTHONPATH anew, or runs
// "python -I", goes without the mapping; with these unreadable it fails instead
// of testing the wrong code.
func editableSources(user person, checkout string) (sources []string) {
	root, err := filepath.EvalSymlinks(checkout)
	if checkout == "" || err != nil {
		return nil
	}
	venvs := []string{user.get("VIRTUAL_ENV"), filepath.Join(checkout, ".venv")}
	for _, bin := range filepath.SplitList(user.get("PATH")) {
		venvs = append(venvs, filepath.Dir(bin))
	}
	slices.Sort(venvs)
	for _, venv := range slices.Compact(venvs) {
		if !filepath.IsAbs(venv) || !exists(filepath.Join(venv, "pyvenv.cfg")) {
			continue
		}
		realVenv, _ := filepath.EvalSymlinks(venv)
		for _, dir := range importedFolders(venv) {
			// The root of the checkout often holds the environment, which must stay readable.
			if dir != root && inside(dir, root) && !inside(realVenv, dir) && !inside(dir, realVenv) {
				sources = append(sources, dir)
			}
		}
	}
	return sources
}

// importedFolders returns the real paths that an environment's .pth files name.
func importedFolders(venv string) (dirs []string) {
	files := os.DirFS(venv)
	names, _ := fs.Glob(files, "lib/python*/site-packages/*.pth")
	for _, name := range names {
		content, _ := fs.ReadFile(files, name)
		for line := range strings.Lines(string(content)) {
			if !filepath.IsAbs(line) {
				continue
			}
			if dir, err := filepath.EvalSymlinks(strings.TrimSpace(line)); err == nil {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

func inside(path, dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }
