package toolchain

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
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

var (
	//go:embed sitecustomize.py
	siteCustomize string
	//go:embed own_environment.py
	ownEnvironment string
	//go:embed install_requirements.py
	installRequirements []byte
)

// writePythonHooks returns a folder for PYTHONPATH. Its start-up module makes editable installs
// import from the tree and not from the checkout, and has pip install into the site's own packages.
// Working inside Python, it needs no guess at which interpreter a command will run.
func writePythonHooks(user userEnv, s Site) (string, error) {
	if s.Checkout == "" || s.Checkout == s.Tree {
		return "", nil
	}
	// A JSON list of strings is Python too.
	places, _ := json.Marshal([]string{s.Checkout, s.Tree})
	own, _ := json.Marshal(append([]string{s.pythons()}, environments(user, s.Checkout)...))
	temp, err := os.OpenRoot(s.Temp)
	if err != nil {
		return "", err
	}
	defer temp.Close()
	// Anything may lie here if the folder was used before, a named pipe included.
	const folder = "rondo-python"
	if err := temp.RemoveAll(folder); err != nil {
		return "", err
	}
	if err := temp.Mkdir(folder, 0o700); err != nil {
		return "", err
	}
	source := fmt.Appendf(nil, "%s%s\n\n_use_own_environment(*%s)\n_start(*%s)\n", siteCustomize, ownEnvironment, own, places)
	targets, _ := json.Marshal([]string{s.pythons(), s.Tree})
	installer := fmt.Appendf(nil, "%s\n\ninstall(*%s)\n", installRequirements, targets)
	return filepath.Join(s.Temp, folder), errors.Join(
		temp.WriteFile(folder+"/sitecustomize.py", source, 0o600),
		temp.WriteFile(folder+"/install_requirements.py", installer, 0o600),
	)
}

// pythons is the folder for the site's own virtual environments.
func (s Site) pythons() string { return filepath.Join(cmp.Or(s.Packages, s.Temp), "python") }

// environments returns the real paths of the person's virtual and Conda environments.
func environments(user userEnv, checkout string) (found []string) {
	venvs := []string{user.get("VIRTUAL_ENV"), filepath.Join(checkout, ".venv")}
	for _, bin := range filepath.SplitList(user.get("PATH")) {
		venvs = append(venvs, filepath.Dir(bin))
	}
	for _, venv := range venvs {
		if !filepath.IsAbs(venv) || !home.Exists(venv+"/pyvenv.cfg") && !home.Exists(venv+"/conda-meta") {
			continue
		}
		if resolved, err := filepath.EvalSymlinks(venv); err == nil && !slices.Contains(found, resolved) {
			found = append(found, resolved)
		}
	}
	return found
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
	for _, venv := range environments(user, checkout) {
		for _, dir := range importedPaths(venv) {
			switch {
			case !inside(dir, root) || inside(dir, venv):
			case dir == root || inside(venv, dir):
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
