package toolchain

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/loop"
)

// installer is a package manager that needs a step of its own before a build.
// Go and Cargo fetch what they need as they go.
type installer struct {
	manifest, lockfile string
	// marker, if set, must lie beside them too.
	marker string
	run    string
}

func (i installer) program() string { return strings.Fields(i.run)[0] }

// For each manifest the first that fits is taken. npm comes last because a
// stray package-lock.json is what running it by mistake leaves behind.
var installers = []installer{
	{"package.json", "pnpm-lock.yaml", "", "pnpm install --frozen-lockfile"},
	{"package.json", "yarn.lock", ".yarnrc.yml", "yarn install --immutable"},
	{"package.json", "yarn.lock", "", "yarn install --frozen-lockfile"},
	{"package.json", "bun.lock", "", "bun install --frozen-lockfile"},
	{"package.json", "bun.lockb", "", "bun install --frozen-lockfile"},
	{"package.json", "npm-shrinkwrap.json", "", "npm ci"},
	{"package.json", "package-lock.json", "", "npm ci"},
	{"pyproject.toml", "uv.lock", "", "uv sync --frozen"},
	// Poetry would install into an active environment, which is the person's.
	{"pyproject.toml", "poetry.lock", "", `test -n "$VIRTUAL_ENV" || poetry install`},
}

// Lockfiles in these folders, or deeper than maxDepth, belong to something
// other than the project's own build.
var notTheBuild = []string{
	"testdata", "fixtures", "__fixtures__", "example", "examples", "samples", "template", "templates",
	"docs", "doc", "website", "vendor", "third_party", "node_modules",
}

const maxDepth = 2

// extensions holds that of every file which an installer names.
var extensions = []string{".json", ".lock", ".lockb", ".toml", ".yaml", ".yml"}

// Installs infers setup steps from the paths that a project tracks.
func Installs(tracked iter.Seq[string]) []loop.Install {
	files, dirs := map[string]bool{}, []string{}
	for file := range tracked {
		// This follows every build, so most of a large project must cost next to nothing.
		if !slices.Contains(extensions, path.Ext(file)) || strings.Count(file, "/") > maxDepth {
			continue
		}
		files[file] = true
		if slices.ContainsFunc(installers, func(i installer) bool { return i.lockfile == path.Base(file) }) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	slices.Sort(dirs)

	var installs []loop.Install
	for _, dir := range slices.Compact(dirs) {
		if slices.ContainsFunc(strings.Split(dir, "/"), isAside) {
			continue
		}
		has := func(name string) bool { return name == "" || files[path.Join(dir, name)] }
		taken := map[string]bool{}
		for _, i := range installers {
			if !taken[i.manifest] && has(i.manifest) && has(i.lockfile) && has(i.marker) {
				taken[i.manifest] = true
				installs = append(installs, loop.Install{Run: runIn(dir, i.run), Lockfile: path.Join(dir, i.lockfile)})
			}
		}
	}
	return installs
}

func isAside(folder string) bool {
	return slices.Contains(notTheBuild, folder) || folder != "." && strings.HasPrefix(folder, ".")
}

func runIn(dir, command string) string {
	if dir == "." {
		return command
	}
	if strings.Contains(command, "||") {
		command = "(" + command + ")"
	}
	return "cd " + loop.ShellQuote("./"+dir) + " && " + command
}
