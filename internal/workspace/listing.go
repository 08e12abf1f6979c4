package workspace

import (
	"slices"
	"sort"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
)

// file is something that a folder should hold, and how it looked when it last did.
type file struct {
	git.IndexEntry
	// settled says that any later write would show in Stat.
	settled bool
	// inSubmodule marks a file that is there to be read, and is in no commit of the project.
	inSubmodule bool
}

// note records how the file looked at a moment when its content was right.
func (f *file) note(stat git.Stat, at time.Time) {
	f.Stat, f.settled = stat, home.Settled(time.Unix(int64(stat.CSec), int64(stat.CNsec)), at)
}

func statOf(st *unix.Stat_t) git.Stat {
	return git.Stat{
		CSec: uint32(st.Ctim.Sec), CNsec: uint32(st.Ctim.Nsec), MSec: uint32(st.Mtim.Sec), MNsec: uint32(st.Mtim.Nsec),
		Inode: uint32(st.Ino), UID: st.Uid, GID: st.Gid, Size: uint32(st.Size),
	}
}

// modeOf returns the mode that git gives a file or a link.
func modeOf(st *unix.Stat_t) string {
	switch {
	case st.Mode&unix.S_IFMT == unix.S_IFLNK:
		return git.ModeSymlink
	case st.Mode&0o100 != 0:
		return git.ModeProgram
	}
	return git.ModeFile
}

// listing is all that a folder should hold, sorted by path.
type listing []file

func (l listing) search(path string) int {
	return sort.Search(len(l), func(i int) bool { return l[i].Path >= path })
}

func (l listing) find(path string) *file {
	if i := l.search(path); i < len(l) && l[i].Path == path {
		return &l[i]
	}
	return nil
}

// under returns the files below a folder, at any depth. The root is ".".
func (l listing) under(dir string) listing {
	if dir == "." {
		return l
	}
	// '0' is the character after '/'.
	return l[l.search(dir+"/"):l.search(dir+"0")]
}

// inSubmodule reports whether a path is a submodule or lies in one.
func (l listing) inSubmodule(path string) bool {
	for dir := range lineage(path) {
		if f := l.find(dir); f != nil && f.Mode == git.ModeSubmodule {
			return true
		}
	}
	return false
}

// with returns the listing after changes, which name each path once. It reuses l.
func (l listing) with(changes []file) listing {
	var added []file
	removed := false
	for _, c := range changes {
		if f := l.find(c.Path); f != nil {
			*f, removed = c, removed || c.Removed()
		} else if !c.Removed() {
			added = append(added, c)
		}
	}
	if removed {
		l = slices.DeleteFunc(l, func(f file) bool { return f.Removed() })
	}
	slices.SortFunc(added, byPath)
	// Merging from the back moves each file once.
	end := len(l)
	l = append(l, added...)
	for i, f := range slices.Backward(added) {
		at := l[:end].search(f.Path)
		copy(l[at+i+1:], l[at:end])
		l[at+i], end = f, at
	}
	return l
}

// index returns the files that keep selects, as the entries of an index.
func (l listing) index(keep func(*file) bool) git.Index {
	return func(yield func(*git.IndexEntry) bool) {
		for i := range l {
			if keep(&l[i]) && !yield(&l[i].IndexEntry) {
				return
			}
		}
	}
}

func byPath(a, b file) int { return strings.Compare(a.Path, b.Path) }

func fileOf(e git.Entry) file { return file{IndexEntry: git.IndexEntry{Entry: e}} }

// lineage yields a path and then each folder above it, short of the root.
func lineage(path string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for end := len(path); end > 0 && yield(path[:end]); {
			end = strings.LastIndexByte(path[:end], '/')
		}
	}
}

// within reports whether path is one of the given paths or lies below one.
func within(path string, paths []string) bool {
	for dir := range lineage(path) {
		if slices.Contains(paths, dir) {
			return true
		}
	}
	return false
}
