package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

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
		places[user.goCache()] = true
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
