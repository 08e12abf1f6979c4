// Package toolchain knows the languages' tools: how a project is usually tested and
// installed, and what a build needs inside a sandbox, in a tree that is not the person's
// checkout. It starts no process, and knows nothing of loops' rules or of the sandbox.
package toolchain

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/proc"
)

// Site is where a step's builds take place. Paths are absolute.
type Site struct {
	// Env is the person's environment, and Checkout the root of their project.
	Env      []string
	Checkout string
	// Tree is the workspace or the round's tree, with its files in place.
	Tree string
	// Caches is one set of Rondo's caches. Agents and rounds must not share one,
	// since a compile cache holds the text of hidden tests.
	Caches string
	// Hidden holds the paths that the site's commands must not read, so that none is copied to Caches.
	Hidden []string
	// Sealed says that files are hidden from the site's commands, and with them the person's compile caches.
	Sealed bool
	// RerunTests keeps the test results that are in the caches from being used.
	RerunTests bool
	// Mounts is a folder in which the sandbox can show the person's folders. It is "" if the commands have no mount namespace.
	Mounts string
	// Compiled is for what is compiled from this tree, which a clean round may use again. Default: Caches.
	Compiled string
	// Packages is for what commands install for this tree alone. Default: Temp.
	Packages string
	// Temp is the step's private folder, which becomes TMPDIR.
	Temp string
}

// Tools is what a site's commands need. Its sandbox must let Caches, Compiled, Packages and Temp be written.
type Tools struct {
	// Env is the whole environment for the site's commands.
	Env []string
	// Unreadable holds code in the checkout that a build could take for the
	// tree's. Add it to the sandbox's hidden paths.
	Unreadable []string
	// UserCache is the folder to show in the place of ~/.cache.
	UserCache string
	// Linked holds the person's folders that links in the caches can lead to.
	Linked []string
	// Replaced puts folders of the caches in the place of the person's, and Shown shows theirs, read-only, in Site.Mounts.
	Replaced, Shown []Mount
}

// A Mount makes the folder Source appear at Path.
type Mount struct{ Path, Source string }

// show returns where the site's commands can read a folder of the person's, which a mount may cover.
func (t *Tools) show(s Site, theirs, name string) string {
	path := filepath.Join(s.Mounts, name)
	if s.Mounts == "" || os.MkdirAll(path, 0o700) != nil {
		return theirs
	}
	t.Shown = append(t.Shown, Mount{Path: path, Source: theirs})
	return path
}

// makeCache makes a folder in the caches, and reports whether it is a real one: a command could have left a link on the way.
func (s Site) makeCache(name string) bool {
	caches, err := os.OpenRoot(s.Caches)
	if err != nil {
		return false
	}
	defer caches.Close()
	_ = caches.MkdirAll(name, 0o700)
	for ; name != "."; name = filepath.Dir(name) {
		if info, err := caches.Lstat(name); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

func (s Site) compiled(tool string) string { return filepath.Join(cmp.Or(s.Compiled, s.Caches), tool) }

// cacheFolders gives each tool a folder under Site.Caches. XDG_CACHE_HOME takes
// care of many more on Linux, while macOS tools need their own variables.
var cacheFolders = [][2]string{
	{"XDG_CACHE_HOME", "xdg"},
	// The checksum database's state lies in GOPATH, and has no variable of its own.
	{"GOPATH", "go"},
	{"GOLANGCI_LINT_CACHE", "golangci-lint"},
	{"npm_config_cache", "npm"},
	{"COREPACK_HOME", "corepack"},
	{"PNPM_HOME", "pnpm"},
	{"YARN_CACHE_FOLDER", "yarn"},
	{"YARN_GLOBAL_FOLDER", "yarn-berry"},
	{"BUN_INSTALL_CACHE_DIR", "bun"},
	{"PIP_CACHE_DIR", "pip"},
	{"UV_CACHE_DIR", "uv"},
	{"POETRY_CACHE_DIR", "poetry"},
	{"CARGO_HOME", "cargo"},
	{"GEM_HOME", "gems"},
	{"GEM_SPEC_CACHE", "gem-specs"},
	{"BUNDLE_USER_CACHE", "bundler"},
	{"BUNDLE_USER_PLUGIN", "bundler-plugins"},
}

// droppedVariables lists variables that would send a build's output outside the
// sandbox, or through a cache that the person's own builds share.
var droppedVariables = []string{
	"GOTMPDIR", "GOBIN", "NPM_CONFIG_CACHE", "PYTHONPYCACHEPREFIX", "UV_PROJECT_ENVIRONMENT",
	"CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "RUSTC_WRAPPER", "CCACHE_DIR",
}

// Prepare creates the site's folders, and returns what its commands need.
func Prepare(s Site) (Tools, error) {
	for _, dir := range []string{s.Caches, s.Temp, cmp.Or(s.Packages, s.Temp), cmp.Or(s.Compiled, s.Caches)} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return Tools{}, fmt.Errorf("prepare the build tools: %w", err)
		}
	}
	// Whatever a command has put in its place stays, and only does that set of caches harm.
	userCache := filepath.Join(s.Caches, "xdg")
	_ = os.Mkdir(userCache, 0o700)
	user := userEnv(s.Env)
	pythonPath, err := writePythonHooks(user, s)
	if err != nil {
		return Tools{}, fmt.Errorf("prepare Python: %w", err)
	}
	if s.RerunTests {
		if err := expireGoTests(s); err != nil {
			return Tools{}, fmt.Errorf("clear Go's cached test results: %w", err)
		}
	}
	seedCargoHome(user, s)
	seedJVMCaches(user, s)

	vars := []string{
		"TMPDIR=" + s.Temp,
		"PATH=" + joinPaths(s.pythons()+"/default/bin", user.get("PATH"), s.Caches+"/go/bin", s.Caches+"/gems/bin"),
		"RONDO_PYTHON_HOOKS=" + pythonPath,
		"PYTHONPATH=" + joinPaths(pythonPath, user.get("PYTHONPATH")),
		// Python trusts bytecode whose source has the same size and second, which
		// two versions of a file in a reused tree can have.
		"PYTHONDONTWRITEBYTECODE=1",
	}
	tools := Tools{Unreadable: editableSources(user, s.Checkout), UserCache: userCache}
	vars = slices.Concat(vars, tools.goVariables(user, s), jvmVariables(user, s), pnpmVariables(user, s))
	for _, cache := range cacheFolders {
		vars = append(vars, cache[0]+"="+filepath.Join(s.Caches, cache[1]))
	}
	// Browsers are too big to fetch again, and these tools only read them.
	for _, browsers := range [][2]string{
		{"PLAYWRIGHT_BROWSERS_PATH", filepath.Join(user.cacheDir(), "ms-playwright")}, {"PUPPETEER_CACHE_DIR", user.inHome(".cache/puppeteer")},
	} {
		if user.get(browsers[0]) == "" && home.Exists(browsers[1]) {
			vars = append(vars, browsers[0]+"="+browsers[1])
		}
	}
	tools.Env = withGems(proc.Setenv(proc.Unsetenv(s.Env, droppedVariables...), vars...), user, s)
	tools.Linked = []string{user.mavenRepository(), user.mavenHome(), user.gradleHome(), user.get("CARGO_HOME")}
	return tools, nil
}

// joinPaths leaves out empty lists, which would stand for the current folder.
func joinPaths(lists ...string) string {
	return strings.Join(slices.DeleteFunc(lists, func(list string) bool { return list == "" }), ":")
}
