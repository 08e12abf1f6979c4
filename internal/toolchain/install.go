package toolchain

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
)

// installer is a package manager that needs a step of its own before a build.
// Go and Cargo fetch what they need as they go.
type installer struct {
	// With no lockfile, the manifest alone says what to install.
	manifest, lockfile string
	// marker, if set, must lie beside them too.
	marker string
	run    string
	// unless, if set, is a command that succeeds when there is nothing to do.
	unless string
	// fallback, if set, is tried on a machine that lacks the program.
	fallback string
	// name, if set, is what a person is told in place of the command's first two words.
	name string
}

// pip installs what a manifest requires into the tree's own environment. Projects
// are tested with whatever Python the person has, so a failure stops nothing.
func pip(manifest string) installer {
	run := `python3 "$RONDO_PYTHON_HOOKS/install_requirements.py" ` + manifest + " || true"
	return installer{manifest: manifest, name: "pip install", run: run}
}

const npmCI = "npm ci"

// npmInstall writes no lockfile, which the project would not want.
const npmInstall = "npm install --no-package-lock --no-audit"

// For each manifest the first that fits is taken. npm comes last because a
// stray package-lock.json is what running it by mistake leaves behind.
var installers = []installer{
	{manifest: "package.json", lockfile: "pnpm-lock.yaml", run: "pnpm install --frozen-lockfile", fallback: npmInstall},
	{manifest: "package.json", lockfile: "yarn.lock", marker: ".yarnrc.yml", run: "yarn install --immutable", fallback: npmInstall},
	{manifest: "package.json", lockfile: "yarn.lock", run: "yarn install --frozen-lockfile", fallback: npmInstall},
	{manifest: "package.json", lockfile: "bun.lock", run: "bun install --frozen-lockfile", fallback: npmInstall},
	{manifest: "package.json", lockfile: "bun.lockb", run: "bun install --frozen-lockfile", fallback: npmInstall},
	{manifest: "package.json", lockfile: "npm-shrinkwrap.json", run: npmCI},
	{manifest: "package.json", lockfile: "package-lock.json", run: npmCI},
	{manifest: "package.json", run: npmInstall, unless: `! grep -qE 'ependencies"|"workspaces"' package.json`},
	{manifest: "pyproject.toml", lockfile: "uv.lock", run: "uv sync --frozen"},
	// Poetry would install into an active environment, which is the person's.
	{manifest: "pyproject.toml", lockfile: "poetry.lock", run: "poetry install", unless: `test -n "$VIRTUAL_ENV"`},
	pip("pyproject.toml"), pip("requirements.txt"), pip("requirements-dev.txt"), pip("requirements-test.txt"),
	pip("requirements_dev.txt"), pip("requirements_test.txt"), pip("dev-requirements.txt"), pip("test-requirements.txt"),
	{manifest: "Gemfile", lockfile: "Gemfile.lock", marker: rubyTestsMarker, run: "bundle install", unless: "bundle check"},
	{manifest: "Gemfile", marker: rubyTestsMarker, run: "bundle install", unless: "bundle check"},
}

// rubyTestsMarker stands for the tests beside a Gemfile. Without any, it is there for a website or a release tool.
const rubyTestsMarker = "{spec,test}"

func (i installer) program() string { return strings.Fields(i.run)[0] }

// line decides in the shell, because the step may run on a worker. A program that
// is missing stops nothing: the checks may not need it, and will say so if they do.
func (i installer) line(dir string) string {
	line := "if command -v " + i.program() + " >/dev/null; then "
	if i.unless != "" {
		line += i.unless + " || "
	}
	line += i.run
	if i.fallback != "" {
		line += "; else " + i.fallback + " || true"
	}
	return inFolder(dir, line+"; fi")
}

func inFolder(dir, line string) string {
	if dir == "." {
		return line
	}
	return "cd " + text.ShellQuote("./"+dir) + " && " + line
}

func (i installer) summary(dir string) string {
	summary := strings.Join(strings.Fields(i.run)[:2], " ")
	if i.name != "" {
		return i.name + " from " + path.Join(dir, i.manifest)
	}
	if dir != "." {
		summary += " in " + dir
	}
	if i.fallback != "" {
		return summary + " (or npm install, if " + i.program() + " is missing)"
	}
	if i.program() != "npm" {
		return summary + " (if " + i.program() + " is installed)"
	}
	return summary
}

// Manifests in these folders, or more than maxDepth below the loop's own, belong
// to something other than the project's build.
var notTheBuild = []string{
	"testdata", "fixtures", "__fixtures__", "example", "examples", "samples", "template", "templates",
	"docs", "doc", "website", "vendor", "third_party", "node_modules",
}

const maxDepth = 2

// InstallsFor infers setup steps from the paths that a project tracks, for a loop that
// works in a folder ("" is the top). Each step starts at the top.
func InstallsFor(tracked iter.Seq[string], folder string) (installs []loop.Install) {
	folder = path.Clean(folder)
	files := installerFiles(tracked)
	var dirs []string
	for file := range files {
		dirs = append(dirs, path.Dir(file))
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		if !isNeeded(dir, folder) {
			continue
		}
		has := func(name string) bool { return name == "" || files[path.Join(dir, name)] }
		taken := map[string]bool{}
		for _, i := range installers {
			if taken[i.manifest] || !has(i.manifest) || !has(i.lockfile) || !has(i.marker) {
				continue
			}
			taken[i.manifest] = true
			if i, ok := i.adaptedTo(dir, folder, files); ok {
				lockfile := path.Join(dir, cmp.Or(i.lockfile, i.manifest))
				installs = append(installs, loop.Install{Run: i.line(dir), Lockfile: lockfile, Summary: i.summary(dir)})
			}
		}
	}
	return installs
}

// installerFiles returns the set of the tracked paths that say what to install.
func installerFiles(tracked iter.Seq[string]) map[string]bool {
	names := map[string]bool{"pnpm-workspace.yaml": true}
	for _, i := range installers {
		names[i.manifest], names[i.lockfile], names[i.marker] = true, true, true
	}
	files := map[string]bool{}
	for file := range tracked {
		if names[path.Base(file)] {
			files[file] = true
		} else if path.Ext(file) == ".rb" {
			for _, tests := range []string{"/spec/", "/test/"} {
				if owner, _, ok := strings.Cut("./"+file, tests); ok {
					files[path.Join(owner, rubyTestsMarker)] = true
				}
			}
		}
	}
	return files
}

// adaptedTo returns the installer as it should run in dir, if at all. Without a lockfile it is
// less sure that a manifest is meant to be installed there.
func (i installer) adaptedTo(dir, folder string, files map[string]bool) (installer, bool) {
	if i.lockfile != "" {
		return i, true
	}
	if !slices.Contains(selfAndParents(folder), dir) {
		// One level down it may be the web part of a Go project, which the checks may not need.
		if path.Dir(dir) != folder {
			return i, false
		}
		i.run = strings.TrimSuffix(i.run, " || true") + " || true"
	}
	if i.program() == "python3" {
		// Beside a lockfile, a list of requirements is most likely exported from it.
		return i, !slices.ContainsFunc(selfAndParents(dir), func(above string) bool {
			return files[path.Join(above, "uv.lock")] || files[path.Join(above, "poetry.lock")]
		})
	}
	for depth, above := range selfAndParents(dir)[1:] {
		if !files[path.Join(above, i.manifest)] {
			continue
		}
		// It is most likely installed with the workspace above. For the loop's own package, the shell line makes sure.
		if !inside(folder, dir) || files[path.Join(above, "pnpm-workspace.yaml")] {
			return i, false
		}
		i.unless += ` || grep -q '"workspaces"' ` + strings.Repeat("../", depth+1) + i.manifest
	}
	return i, true
}

// isNeeded reports whether the manifests in dir serve a loop that works in folder.
func isNeeded(dir, folder string) bool {
	if slices.Contains(selfAndParents(folder), dir) {
		return true
	}
	below, ok := strings.CutPrefix(dir, folder+"/")
	names := strings.Split(below, "/")
	return (ok || folder == ".") && len(names) <= maxDepth && !slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains(notTheBuild, name) || strings.HasPrefix(name, ".")
	})
}
