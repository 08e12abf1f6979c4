package toolchain

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/home"
)

// These fill Rondo's caches from the person's. They report no failure, because a tool downloads
// whatever it lacks. Commands can plant links in the caches, so all writing goes through an os.Root.

// linkSettings links those of the named files that the person has into a folder of the caches.
func linkSettings(caches *os.Root, theirs, to string, names ...string) {
	for _, name := range names {
		if home.Exists(filepath.Join(theirs, name)) {
			_ = caches.Mkdir(to, 0o700)
			_ = caches.Symlink(filepath.Join(theirs, name), path.Join(to, name))
		}
	}
}

// mirror brings into a folder of the caches what has changed in the person's since it was last called.
// Released archives are nearly all of the bytes and are never rewritten, so they become links.
func (s Site) mirror(caches *os.Root, theirs, to string) {
	if !filepath.IsAbs(theirs) || !home.Exists(theirs) {
		return
	}
	// File times can lag the clock.
	stamp, began := path.Join(to, ".mirrored"), time.Now().Add(-time.Second)
	var last time.Time
	if info, err := caches.Lstat(stamp); err == nil {
		last = info.ModTime()
	}
	from := os.DirFS(theirs)
	changed := func(name string) bool {
		info, err := fs.Stat(from, name)
		return err == nil && info.ModTime().After(last)
	}
	// A download keeps the server's time, but changes that of its folder.
	changedFolders := map[string]bool{}
	_ = fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir
		}
		if entry.IsDir() {
			changedFolders[name] = changed(name)
			return nil
		}
		hidden := isTestArchive(name) && slices.Contains(s.Hidden, filepath.Join(theirs, name))
		if hidden || !changedFolders[path.Dir(name)] && !changed(name) {
			return nil
		}
		// A link is unreadable whenever its target is, should that turn out to hold a hidden test.
		if len(s.Hidden) > 0 && isTestArchive(name) || isArchive(name) && !isInstalledLocally(from, name) {
			_ = caches.MkdirAll(path.Dir(path.Join(to, name)), 0o700)
			_ = caches.Symlink(filepath.Join(theirs, name), path.Join(to, name))
		} else {
			copyInto(caches, path.Join(to, name), from, name)
		}
		return nil
	})
	_ = caches.Mkdir(stamp, 0o700)
	_ = caches.Chtimes(stamp, began, began)
}

func isArchive(name string) bool {
	return strings.HasSuffix(name, ".jar") || strings.HasSuffix(name, ".zip")
}

// isInstalledLocally reports whether "mvn install" made a file, and so may write it again.
func isInstalledLocally(repository fs.FS, name string) bool {
	_, err := fs.Stat(repository, path.Join(name, "../../maven-metadata-local.xml"))
	return err == nil || strings.Contains(name, "-SNAPSHOT")
}

// copyInto writes under another name first, since another loop's tool may be
// reading. A hard link would let commands write to the person's file.
func copyInto(caches *os.Root, to string, from fs.FS, name string) {
	info, err := fs.Stat(from, name)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	source, err := from.Open(name)
	if err != nil {
		return
	}
	defer source.Close()
	_ = caches.MkdirAll(path.Dir(to), 0o700)
	part, err := caches.OpenFile(to+".part", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|info.Mode()&0o100)
	if err != nil {
		return
	}
	_, err = io.Copy(part, source)
	if cmp.Or(err, part.Close()) != nil || caches.Rename(to+".part", to) != nil {
		_ = caches.Remove(to + ".part")
	}
}
