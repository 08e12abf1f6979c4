package toolchain

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/proc"
)

// userEnv finds a person's own tool folders from their environment, the way
// that each tool would. Asking the tools takes longer than a whole step may.
type userEnv []string

func (p userEnv) get(name string) string { return proc.Getenv(p, name) }

// inHome never gives a relative path, even with no HOME.
func (p userEnv) inHome(name string) string { return filepath.Join("/", p.get("HOME"), name) }

func (p userEnv) cacheDir() string {
	if runtime.GOOS == "darwin" {
		return p.inHome("Library/Caches")
	}
	return cmp.Or(p.get("XDG_CACHE_HOME"), p.inHome(".cache"))
}

func (p userEnv) configDir() string {
	if runtime.GOOS == "darwin" {
		return p.inHome("Library/Application Support")
	}
	return cmp.Or(p.get("XDG_CONFIG_HOME"), p.inHome(".config"))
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

// goProxy puts the person's download cache, which is laid out as a module
// proxy, ahead of the proxies they use. Where those cannot be told, as behind a
// version manager's shim, it is empty, and Go uses its default.
func (p userEnv) goProxy() string {
	proxies := p.goEnv("GOPROXY")
	if proxies == "" {
		proxies = p.goDefault("GOPROXY")
	}
	goPath, _, _ := strings.Cut(cmp.Or(p.goEnv("GOPATH"), p.inHome("go")), ":")
	downloads := filepath.Join(cmp.Or(p.goEnv("GOMODCACHE"), filepath.Join(goPath, "pkg", "mod")), "cache", "download")
	if proxies == "" || !home.Exists(downloads) {
		return proxies
	}
	cache := url.URL{Scheme: "file", Path: downloads}
	return strings.ReplaceAll(cache.String(), ",", "%2C") + "," + proxies
}

// Copies returns the places where the person's own builds have left the text of
// hidden files, which a builder must not read either. Hidden holds the files'
// paths inside each of the checkouts.
func Copies(env, checkouts, hidden []string) []string {
	user, places := userEnv(env), map[string]bool{}
	inCheckouts := func(name string) {
		for _, checkout := range checkouts {
			places[filepath.Join(checkout, name)] = true
		}
	}
	kinds := map[string]bool{}
	for _, file := range hidden {
		kinds[filepath.Ext(file)] = true
		if filepath.Ext(file) == ".py" {
			inCheckouts(filepath.Join(filepath.Dir(file), "__pycache__"))
		}
	}
	if len(hidden) > 0 {
		// Any file can be in it, through go:embed or a cached test's output.
		places[cmp.Or(user.goEnv("GOCACHE"), filepath.Join(user.cacheDir(), "go-build"))] = true
	}
	for _, place := range jvmCopies(user, checkouts, hidden) {
		places[place] = true
	}
	if kinds[".rs"] {
		inCheckouts("target")
		places[user.get("CARGO_TARGET_DIR")] = true
	}
	if kinds[".js"] || kinds[".jsx"] || kinds[".mjs"] || kinds[".cjs"] || kinds[".ts"] || kinds[".tsx"] {
		places[filepath.Join(cmp.Or(user.get("TMPDIR"), "/tmp"), "jest_"+strconv.FormatInt(int64(os.Getuid()), 36))] = true
	}
	var copies []string
	for place := range places {
		if filepath.IsAbs(place) && home.Exists(place) {
			copies = append(copies, place)
		}
	}
	slices.Sort(copies)
	return copies
}
