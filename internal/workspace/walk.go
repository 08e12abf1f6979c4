package workspace

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/text"
)

// ruleFiles are the files in a folder that git and Git LFS open by themselves.
var ruleFiles = []string{".gitignore", ".gitattributes", ".gitmodules", ".lfsconfig"}

// walk finds what git status passes over in silence, and mends what would make it
// miss files or block: folders that their owner cannot read, and pipes in place of
// rule files. It looks at no ordinary file, and follows no link.
type walk struct {
	root  *os.Root
	dir   string
	began time.Time
	// before and after hold the listings of the last walk and of this one.
	before, after map[string]listing

	// odd holds what no commit can hold.
	odd leftOut
	// empty holds the folders with nothing in them, and unreadable those that could not be listed.
	empty, unreadable []string
	// foldersChanged says that some folder has gained or lost an entry since the last walk.
	foldersChanged bool
}

// listing is the part of a folder's entries that a walk must look at.
type listing struct {
	// stamp is zero if the folder may have changed again without changing its stamp.
	stamp stamp
	names []string
	empty bool
	// sum stands for the names and types of all the entries.
	sum uint64
}

// stamp changes when a file's content, a folder's entries or the rights to either do.
type stamp struct {
	inode   uint64
	changed unix.Timespec
}

// stampOf is zero for a file that is not there.
func stampOf(path string) stamp {
	var st unix.Stat_t
	_ = unix.Lstat(path, &st)
	return stamp{inode: st.Ino, changed: st.Ctim}
}

// walk walks the folder, and leaves ignored and copied paths out of what it found.
func (f *folder) walk(ctx context.Context) (*walk, error) {
	root, err := f.openRoot()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	w := &walk{root: root, dir: f.dir, began: time.Now(), before: f.listings, after: map[string]listing{}, odd: leftOut{}}
	if err := w.visit("."); err != nil {
		return nil, err
	}
	f.listings = w.after

	// What counts for a nested repository is whether its folder is ignored. Some projects ignore ".git" itself.
	owner := func(p string) string { return strings.TrimSuffix(p, "/.git") }
	found := slices.Concat(w.odd.paths(), w.empty, w.unreadable)
	for i, p := range found {
		found[i] = owner(p)
	}
	ignored, err := f.private.files().Ignored(ctx, found)
	if err != nil {
		return nil, err
	}
	skipped := newPathSet(ignored)
	skips := func(p string) bool { return skipped.has(owner(p)) || f.neverSaved(p) }
	maps.DeleteFunc(w.odd, func(p string, _ omission) bool { return skips(p) })
	w.empty = slices.DeleteFunc(w.empty, skips)
	if unreadable := slices.DeleteFunc(w.unreadable, skips); len(unreadable) > 0 {
		return nil, fmt.Errorf("the folder %q cannot be read: remove it, or have git ignore it", unreadable[0])
	}
	return w, nil
}

// neverSaved reports whether a path is a notes file or one that was copied in.
func (f *folder) neverSaved(p string) bool { return isNotes(p) || text.Within(p, f.record.Copy...) }

func tooLong(dir, p string) bool { return len(dir)+len("/")+len(p) >= unix.PathMax }

func (w *walk) visit(p string) error {
	if p == ".git" {
		return nil
	}
	if tooLong(w.dir, p) {
		w.odd[p] = omission{reason: badName}
		return nil
	}
	var st unix.Stat_t
	if err := unix.Lstat(w.dir+"/"+p, &st); errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) {
		return nil
	} else if err != nil {
		w.unreadable = append(w.unreadable, path.Dir(p))
		return nil //nolint:nilerr // It is an error only if the folder is not ignored, which the caller checks.
	}
	mode := fs.FileMode(st.Mode).Perm()
	switch kind := st.Mode & unix.S_IFMT; {
	case path.Base(p) == ".git":
		w.odd[p] = omission{reason: nestedRepository}
	case kind == unix.S_IFDIR:
		if mode&0o700 != 0o700 {
			_ = w.root.Chmod(p, mode|0o700)
		}
		return w.enter(p, stamp{inode: st.Ino, changed: st.Ctim})
	case kind == unix.S_IFREG:
		if mode&0o400 == 0 {
			_ = w.root.Chmod(p, mode|0o400)
		}
	case kind != unix.S_IFLNK:
		w.odd[p] = omission{reason: specialFile}
		// Git would wait for ever on a pipe, which holds nothing to lose.
		if slices.Contains(ruleFiles, path.Base(p)) {
			return w.root.Remove(p)
		}
	}
	return nil
}

func (w *walk) enter(dir string, now stamp) error {
	list := w.before[dir]
	if list.stamp != now {
		var err error
		list, err = readListing(w.dir + "/" + dir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			w.unreadable = append(w.unreadable, dir)
			return nil //nolint:nilerr // As in visit.
		}
		w.foldersChanged = w.foldersChanged || list.sum != w.before[dir].sum || w.before == nil
		if home.Settled(time.Unix(now.changed.Unix()), w.began) {
			list.stamp = now
		}
	}
	w.after[dir] = list
	if list.empty && dir != "." {
		w.empty = append(w.empty, dir)
	}
	for _, name := range list.names {
		if err := w.visit(path.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

var listingSeed = maphash.MakeSeed()

func readListing(dir string) (listing, error) {
	file, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return listing{}, err
	}
	defer file.Close()
	children, err := file.ReadDir(-1)
	list := listing{empty: len(children) == 0}
	for _, child := range children {
		list.sum += maphash.String(listingSeed, child.Type().String()+child.Name())
		ordinary := child.Type().IsRegular() || child.Type() == fs.ModeSymlink
		if !ordinary || child.Name() == ".git" || slices.Contains(ruleFiles, child.Name()) {
			list.names = append(list.names, child.Name())
		}
	}
	return list, err
}
