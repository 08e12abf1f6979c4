package toolchain

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/rondo/rondo/internal/home"
)

const maxCargoLock = 16 << 20

// seedCargoHome gives the site's CARGO_HOME the person's settings, and the crates
// of the tree's lockfile that they have already.
func seedCargoHome(user userEnv, s Site) {
	theirs := cmp.Or(user.get("CARGO_HOME"), user.inHome(".cargo"))
	if !home.Exists(theirs) {
		return
	}
	caches, err := os.OpenRoot(s.Caches)
	if err != nil {
		return
	}
	defer caches.Close()
	_ = caches.Mkdir("cargo", 0o700)
	linkSettings(caches, theirs, "cargo", "config.toml", "config", "credentials.toml")

	lock := readCargoLock(s.Tree)
	stamp := fmt.Sprintf("cargo/.filled-%x", sha256.Sum256(lock))
	if len(lock) == 0 || caches.Mkdir(stamp, 0o700) != nil {
		return
	}
	from := os.DirFS(theirs)
	registries, _ := fs.ReadDir(from, "registry/index")
	crates := regexp.MustCompile(`name = "([\w-]+)"\r?\nversion = "([\w.+-]+)"`).FindAllStringSubmatch(string(lock), -1)
	for _, registry := range registries {
		index := path.Join("registry/index", registry.Name())
		copyToCargo(caches, from, path.Join(index, "config.json"))
		for _, crate := range crates {
			copyToCargo(caches, from, path.Join("registry/cache", registry.Name(), crate[1]+"-"+crate[2]+".crate"))
			copyToCargo(caches, from, path.Join(index, ".cache", indexPath(crate[1])))
		}
	}
}

// readCargoLock reads only an ordinary file, since an agent may have put a link or a pipe in its place.
func readCargoLock(tree string) []byte {
	file, err := os.OpenFile(filepath.Join(tree, "Cargo.lock"), os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	lock, _ := io.ReadAll(io.LimitReader(file, maxCargoLock))
	return lock
}

// indexPath is where a registry's index keeps a crate.
func indexPath(crate string) string {
	crate = strings.ToLower(crate)
	switch len(crate) {
	case 1, 2:
		return fmt.Sprintf("%d/%s", len(crate), crate)
	case 3:
		return path.Join("3", crate[:1], crate)
	}
	return path.Join(crate[:2], crate[2:4], crate)
}

func copyToCargo(caches *os.Root, from fs.FS, name string) {
	if _, err := caches.Lstat(path.Join("cargo", name)); err != nil {
		copyInto(caches, path.Join("cargo", name), from, name)
	}
}
