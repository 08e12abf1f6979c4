package toolchain

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/toolchain/gocache"
)

// goVariables lets Go build on what the person has downloaded and compiled. It adds to t the mounts that this needs.
func (t *Tools) goVariables(user userEnv, s Site) []string {
	modules, theirModules := filepath.Join(s.Caches, "go", "pkg", "mod"), user.goModules()
	downloads := filepath.Join(theirModules, "cache", "download")
	if !home.Exists(downloads) {
		downloads = ""
	}
	// Go knows a compiled package by its folder, so what they have compiled
	// of a module is found only if our copy of it appears where theirs is.
	if downloads != "" && s.Mounts != "" && !user.leadsInto(theirModules) && s.makeCache("go/pkg/mod") {
		t.Replaced = append(t.Replaced, Mount{Path: theirModules, Source: modules})
		downloads = t.show(s, downloads, "go-modules")
		modules = theirModules
	}

	folders := gocache.Folders{Shared: filepath.Join(s.Caches, "go-build"), Tree: s.Tree, ForTree: s.compiled("go-build")}
	if theirs := user.goCache(); !s.Sealed && filepath.IsAbs(theirs) && home.Exists(theirs) {
		folders.Theirs = t.show(s, theirs, "go-build")
	}
	program := ""
	if !declaresGoTools(s.Tree) {
		program = folders.Program()
	}
	return []string{
		"GOMODCACHE=" + modules, "GOPROXY=" + user.goProxy(downloads), "GOCACHE=" + folders.Shared, "GOCACHEPROG=" + program,
		"GODEBUG=" + user.goDebug(s.Tree),
	}
}

// goDebug names the tree in GODEBUG, so that it takes no test result of another. Under -trimpath nothing else
// tells two trees apart. Go keeps test results by this variable, and ignores a setting that it does not know.
func (p userEnv) goDebug(tree string) string {
	sum := sha256.Sum256([]byte(tree))
	return strings.TrimPrefix(fmt.Sprintf("%s,rondotree=%x", p.get("GODEBUG"), sum[:8]), ",")
}

var toolDirective = regexp.MustCompile(`(?m)^tool[ \t(]`)

// declaresGoTools reports whether a module at the top of a tree, or one level down, has tools. Go keeps their programs only in a
// cache that it manages itself. With a GOCACHEPROG it links a tool for each use, and "go tool -n" names a file that is gone.
func declaresGoTools(tree string) bool {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return false
	}
	defer root.Close()
	names, _ := fs.Glob(root.FS(), "*.mod")
	entries, _ := os.ReadDir(tree)
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name()+"/go.mod")
		}
	}
	return slices.ContainsFunc(names, func(name string) bool {
		if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxInput {
			return false
		}
		content, _ := root.ReadFile(name)
		return toolDirective.Match(content)
	})
}

// expireGoTests does what "go clean -testcache" does. Go takes a test's last result although a program that it
// starts has changed, or a file outside its module. Commands can plant links in the caches, hence the os.Root.
func expireGoTests(s Site) error {
	if !home.Exists(filepath.Join(s.Caches, "go-build")) {
		return nil
	}
	caches, err := os.OpenRoot(s.Caches)
	if err != nil {
		return err
	}
	defer caches.Close()
	// Another loop's Go may be reading the file.
	draft := "go-build/" + rand.Text()
	if err := caches.WriteFile(draft, fmt.Appendln(nil, time.Now().UnixNano()), 0o600); err != nil {
		return err
	}
	return caches.Rename(draft, "go-build/testexpire.txt")
}

// A Seed is a command that fills a new cache from one of the person's which the site's own commands do not read.
type Seed struct {
	Args, Env []string
	// It reads the folder From and writes to Fills, which is then renamed to Becomes.
	From, Fills, Becomes string
}

// GoSeed returns the seed for the first Go build in dir, if the site is sealed or has Go tools. It plans the tests and runs
// nothing, so it asks the person's cache only for what the files in view compile to. It uses nothing that an agent can write.
func GoSeed(s Site, dir string) (Seed, bool) {
	user := userEnv(s.Env)
	seed := Seed{
		Args: []string{"go", "test", "-n", "-buildvcs=false", "./..."},
		From: user.goCache(), Fills: filepath.Join(s.Temp, "go-build"), Becomes: filepath.Join(s.Caches, "go-build"),
	}
	program := gocache.Folders{Shared: seed.Fills, Theirs: seed.From, Copy: true}.Program()
	seed.Env = proc.Setenv(s.Env, "GOCACHE="+seed.Fills, "GOCACHEPROG="+program, "GOPROXY=off", "GOTMPDIR="+s.Temp, "TMPDIR="+s.Temp)
	if !home.Exists(filepath.Join(dir, "go.mod")) || !filepath.IsAbs(seed.From) || !home.Exists(seed.From) || home.Exists(seed.Becomes) {
		return Seed{}, false
	}
	return seed, s.Sealed || declaresGoTools(s.Tree)
}

func (p userEnv) goCache() string {
	return cmp.Or(p.goEnv("GOCACHE"), filepath.Join(p.cacheDir(), "go-build"))
}

func (p userEnv) goModules() string {
	goPath, _, _ := strings.Cut(cmp.Or(p.goEnv("GOPATH"), p.inHome("go")), ":")
	return cmp.Or(p.goEnv("GOMODCACHE"), filepath.Join(goPath, "pkg", "mod"))
}

// leadsInto reports whether the person's commands may need something beneath a folder, such as a Go that was downloaded into it.
func (p userEnv) leadsInto(dir string) bool {
	program, _ := proc.LookPath("go", p)
	program, _ = filepath.EvalSymlinks(program)
	return slices.ContainsFunc(append([]string{program}, p...), func(text string) bool { return strings.Contains(text, dir+"/") })
}

// goProxy puts the person's download cache, which is laid out as a module
// proxy, ahead of the proxies they use. Where those cannot be told, as behind a
// version manager's shim, it is empty, and Go uses its default.
func (p userEnv) goProxy(downloads string) string {
	proxies := p.goEnv("GOPROXY")
	if proxies == "" {
		proxies = p.goDefault("GOPROXY")
	}
	if proxies == "" || downloads == "" {
		return proxies
	}
	cache := url.URL{Scheme: "file", Path: downloads}
	return strings.ReplaceAll(cache.String(), ",", "%2C") + "," + proxies
}

// goEnv returns a variable, or else what "go env -w" saved for it.
func (p userEnv) goEnv(name string) string {
	if value := p.get(name); value != "" {
		return value
	}
	return savedIn(cmp.Or(p.get("GOENV"), filepath.Join(p.configDir(), "go", "env")), name)
}

// goDefault returns the default that the person's Go was shipped with, which
// distributions change.
func (p userEnv) goDefault(name string) string {
	program, err := proc.LookPath("go", p)
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return ""
	}
	return savedIn(filepath.Join(cmp.Or(p.get("GOROOT"), filepath.Dir(filepath.Dir(program))), "go.env"), name)
}

func savedIn(file, name string) string {
	saved, _ := os.ReadFile(file)
	return proc.Getenv(strings.Split(string(saved), "\n"), name)
}
