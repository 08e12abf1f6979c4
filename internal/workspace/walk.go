package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/rondo/rondo/internal/git"
)

// surveyor walks a folder. It never follows a link.
type surveyor struct {
	survey
	*folder
	root *os.Root
	// seen marks the listed files that were found, by their place in the listing.
	seen []bool
}

// parent is an open folder above a path. Looking from there spares the kernel
// the walk from the top, and us the search through the whole listing.
type parent struct {
	fd int
	// prefix is its path with a slash, or empty for the top.
	prefix string
	// files are the listed ones below it, and seen their marks.
	files listing
	seen  []bool
}

func (s *surveyor) findGone(p string) {
	from, to := 0, len(s.files)
	if p != "." {
		from, to = s.files.search(p), s.files.search(p+"0")
	}
	for i := from; i < to; i++ {
		name := s.files[i].Path
		if !s.seen[i] && (p == "." || name == p || name[len(p)] == '/') && !isNotes(name) {
			s.gone = append(s.gone, name)
		}
	}
}

func (s *surveyor) visit(ctx context.Context, in parent, p string) error {
	if p == ".git" || isNotes(p) {
		return nil
	}
	var st unix.Stat_t
	if found, err := s.lstat(in, p, &st); !found {
		return err
	}
	kind := st.Mode & unix.S_IFMT
	i := in.files.search(p)
	var known *file
	if i < len(in.files) && in.files[i].Path == p {
		if submodule := in.files[i].Mode == git.ModeSubmodule; submodule == (kind == unix.S_IFDIR) {
			known = &in.files[i]
		}
	}
	if known == nil && p != "." && (kind != unix.S_IFDIR || len(in.files.under(p)) == 0) {
		if within(p, s.record.Copy) {
			return nil
		}
		if ignored, err := s.private.ignores.covers(ctx, p); ignored || err != nil {
			return err
		}
		if path.Base(p) == ".git" {
			s.odd.add(nestedRepository, p)
			return nil
		}
		if kind == unix.S_IFDIR {
			s.bare = append(s.bare, p)
		}
	}
	if isSpecial(&st) {
		s.odd.add(specialFile, p)
		return nil
	}
	if known != nil {
		in.seen[i] = true
	}
	if err := s.mend(p, &st); err != nil {
		return err
	}
	if kind == unix.S_IFDIR {
		return s.enter(ctx, in, p)
	}
	if known == nil || !s.unchanged(known, &st) {
		s.written = append(s.written, sighting{p, statOf(&st), st.Size, modeOf(&st)})
	}
	return nil
}

func (s *surveyor) lstat(in parent, p string, st *unix.Stat_t) (found bool, err error) {
	// Git, and the watcher, could not name a path that is too long from the root.
	switch err := unix.Fstatat(in.fd, p[len(in.prefix):], st, unix.AT_SYMLINK_NOFOLLOW); {
	case err == nil && len(s.dir)+len("/")+len(p) >= unix.PathMax:
		s.odd.add(badName, p)
	case err == nil:
		return true, nil
	case errors.Is(err, unix.ENAMETOOLONG):
		s.odd.add(badName, p)
	case !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR):
		return false, &fs.PathError{Op: "lstat", Path: s.dir + "/" + p, Err: err}
	}
	return false, nil
}

// mend gives the owner back the rights that saving and resetting need.
func (s *surveyor) mend(p string, st *unix.Stat_t) error {
	mode, need := fs.FileMode(st.Mode).Perm(), fs.FileMode(0o400)
	if st.Mode&unix.S_IFMT == unix.S_IFDIR {
		need = 0o700
	}
	if mode&need == need {
		return nil
	}
	return s.root.Chmod(p, mode|need)
}

func (s *surveyor) enter(ctx context.Context, above parent, dir string) error {
	s.watcher.add(dir)
	fd, err := unix.Openat(above.fd, dir[len(above.prefix):], unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return &fs.PathError{Op: "open", Path: s.dir + "/" + dir, Err: err}
	}
	d := os.NewFile(uintptr(fd), dir)
	defer d.Close()
	names, err := d.Readdirnames(-1)
	if err != nil {
		return err
	}
	in := parent{fd: fd, prefix: strings.TrimPrefix(dir+"/", "./"), files: above.files.under(dir)}
	in.seen = above.seen[above.files.search(in.prefix):]
	for _, name := range ruleFiles {
		if slices.Contains(names, name) {
			if err := s.vetRules(in, in.prefix+name); err != nil {
				return err
			}
		}
	}
	return s.visitAll(ctx, in, names)
}

// minBranch is the number of files that are worth a goroutine.
const minBranch = 250

// visitAll shares the large folders among the cores. Each gets a surveyor of its
// own, and so they have only the watcher and the ignorer in common.
func (s *surveyor) visitAll(ctx context.Context, in parent, names []string) (err error) {
	var branches []*surveyor
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(names) && err == nil; i++ {
		p := in.prefix + names[i]
		if len(in.files) < minBranch || len(in.files.under(p)) < minBranch {
			err = s.visit(ctx, in, p)
			continue
		}
		branch := &surveyor{survey: survey{at: s.at, odd: dropped{}}, folder: s.folder, root: s.root}
		branches = append(branches, branch)
		group.Go(func() error { return branch.visit(ctx, in, p) })
	}
	err = cmp.Or(group.Wait(), err)
	for _, branch := range branches {
		s.written, s.bare = append(s.written, branch.written...), append(s.bare, branch.bare...)
		maps.Copy(s.odd, branch.odd)
	}
	return err
}

// unchanged reports whether a file surely still holds what the listing says.
func (s *surveyor) unchanged(known *file, st *unix.Stat_t) bool {
	stat := statOf(st)
	if known.Stat == stat && known.settled {
		return true
	}
	if known.Stat != stat && known.Stat != (git.Stat{}) || st.Size > git.MaxSmall {
		return false
	}
	content, err := s.read(known.Path, st)
	if err != nil || modeOf(st) != known.Mode || s.src.format.ID("blob", content) != known.ID {
		return false
	}
	known.note(stat, s.at)
	return true
}

func (s *surveyor) read(p string, st *unix.Stat_t) ([]byte, error) {
	if modeOf(st) == git.ModeSymlink {
		target, err := s.root.Readlink(p)
		return []byte(target), err
	}
	return readRegular(s.root, p, git.MaxSmall)
}
