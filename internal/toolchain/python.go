package toolchain

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/home"
)

//go:embed sitecustomize.py
var siteCustomize string

// redirectPythonImports returns a folder for PYTHONPATH, whose start-up module makes
// editable installs import from the tree and not from the checkout. Working
// inside Python, it needs no guess at which interpreter a command will run.
func redirectPythonImports(s Site) (string, error) {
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
func editableSources(user userEnv, checkout string) (sources []string) {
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
		if !filepath.IsAbs(venv) || !home.Exists(venv+"/pyvenv.cfg") && !home.Exists(venv+"/conda-meta") {
			continue
		}
		realVenv, _ := filepath.EvalSymlinks(venv)
		for _, dir := range importedPaths(venv) {
			switch {
			case !inside(dir, root) || inside(dir, realVenv):
			case dir == root || inside(realVenv, dir):
				// It holds more than code, perhaps the environment itself.
				sources = append(sources, modulesIn(dir)...)
			default:
				sources = append(sources, dir)
			}
		}
	}
	return sources
}

// recordedPath matches a line of a .pth file, or an entry in the table of a
// setuptools import hook.
var recordedPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(/.*\S)|': '(/[^']+)'`) })

// importedPaths returns the real paths that editable installs have recorded in
// an environment.
func importedPaths(venv string) (paths []string) {
	files := os.DirFS(venv)
	records, _ := fs.Glob(files, "lib/python*/site-packages/*.p[ty]*")
	for _, record := range records {
		if filepath.Ext(record) != ".pth" && !strings.HasPrefix(filepath.Base(record), "__editable__") {
			continue
		}
		content, _ := fs.ReadFile(files, record)
		for _, match := range recordedPath().FindAllStringSubmatch(string(content), -1) {
			// A hook records a single module without its suffix.
			for _, suffix := range []string{"", ".py"} {
				if path, err := filepath.EvalSymlinks(match[1] + match[2] + suffix); err == nil {
					paths = append(paths, path)
				}
			}
		}
	}
	return paths
}

func modulesIn(dir string) (modules []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); filepath.Ext(path) == ".py" || home.Exists(path+"/__init__.py") {
			modules = append(modules, path)
		}
	}
	return modules
}

func inside(path, dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }
