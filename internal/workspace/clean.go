package workspace

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/rondo/rondo/internal/git"
)

// A clean checkout must equal a new one. But removing a large tree and writing it again takes many
// times as long as reading it, so a file stays if it is proved to be just what git would write.
// The proof is its bytes. No file time, and nothing that is remembered of the folder, can make one stay.

// unconverted selects the files that git checks out exactly as they are stored, unless its settings ask for CRLF.
var unconverted = []string{":(attr:!filter !ident !working-tree-encoding)", ":(exclude,attr:eol=crlf)"}

// cleanInPlace is a clean checkout that keeps the files which are right already. If it
// cannot be done, or fails, the folder has to be made from nothing.
func (r *Tree) cleanInPlace(ctx context.Context, t Target) (done bool, err error) {
	if !r.exists() || r.src.asksForCRLF() {
		return false, nil
	}
	r.Close() // What is known of the project is read again, as for a new tree.
	if done, err := r.prepare(ctx, t); err != nil || done {
		return done, err
	}
	if changed, err := r.pinAttributes(ctx, t.Root); err != nil || changed {
		return false, err
	}
	missing, err := r.removeUnproved(ctx)
	if err != nil {
		return false, err
	}
	// The checks get a copy of the index, in which no file may look touched.
	if _, err := r.private.files().Run(ctx, "update-index", "-q", "--refresh"); err != nil {
		return false, err
	}
	return true, r.reset(ctx, t, status{changed: missing})
}

// removeUnproved removes everything but the tracked files that are as a new checkout
// would have them, and returns the tracked files that are then missing.
func (f *folder) removeUnproved(ctx context.Context) ([]git.Entry, error) {
	tree, err := f.treeOfIndex(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := f.private.objects().Entries(ctx, tree)
	if err != nil {
		return nil, err
	}
	s, err := f.newSweep(ctx, entries)
	if err != nil {
		return nil, err
	}
	defer s.root.Close()
	if propertiesOf(f.dir) != s.newFolder {
		return nil, errors.New("the folder itself was changed")
	}
	if err := s.enter("."); err != nil {
		return nil, err
	}
	different, err := f.differentBytes(ctx, s.kept)
	if err != nil {
		return nil, err
	}
	for _, e := range different {
		if err := removeWithEmptyParents(s.root, e.Path); err != nil {
			return nil, err
		}
	}
	kept, removed := newPathSet(git.Paths(s.kept)), newPathSet(git.Paths(different))
	return slices.DeleteFunc(entries, func(e git.Entry) bool { return kept.has(e.Path) && !removed.has(e.Path) }), nil
}

// sweep removes from a folder all that is not a candidate, or does not look like a new file. It follows no link.
type sweep struct {
	root *os.Root
	// candidates holds the files that may stay, by path, and folders those above them.
	candidates map[string]git.Entry
	folders    map[string]bool
	// newFolder and newFiles, which goes by git's mode, are what this process would make here now.
	newFolder properties
	newFiles  map[string]properties
	kept      []git.Entry
}

func (f *folder) newSweep(ctx context.Context, entries []git.Entry) (s *sweep, err error) {
	s = &sweep{candidates: map[string]git.Entry{}, folders: map[string]bool{}}
	// The private folder stands in for the work tree, where a .gitattributes may be a pipe.
	repo := f.private.objects()
	repo.WorkTree = f.private.dir
	listed, err := repo.List(ctx, append([]string{"ls-files", "-z", "--"}, unconverted...)...)
	if err != nil {
		return nil, err
	}
	plain := pathSet(listed)
	twinsOf, err := f.twins(ctx)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.Regular() && plain.has(e.Path) && len(twinsOf(e.Path)) == 0 {
			s.candidates[e.Path] = e
			for dir := path.Dir(e.Path); !s.folders[dir]; dir = path.Dir(dir) {
				s.folders[dir] = true
			}
		}
	}
	if err := s.takeSamples(f.private.path("samples")); err != nil {
		return nil, err
	}
	s.root, err = f.openRoot()
	return s, err
}

// takeSamples makes a folder and two files as git does, since the umask and the disk decide what they look like.
func (s *sweep) takeSamples(dir string) error {
	defer os.RemoveAll(dir)
	err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o777))
	s.newFolder, s.newFiles = propertiesOf(dir), map[string]properties{}
	for mode, rights := range map[string]os.FileMode{git.ModeFile: 0o666, git.ModeProgram: 0o777} {
		err = errors.Join(err, os.WriteFile(dir+"/"+mode, nil, rights))
		s.newFiles[mode] = propertiesOf(dir + "/" + mode)
	}
	return err
}

func (s *sweep) enter(dir string) error {
	children, err := os.ReadDir(s.root.Name() + "/" + dir)
	if err != nil {
		return err
	}
	keptBefore := len(s.kept)
	for _, child := range children {
		p := path.Join(dir, child.Name())
		e, isCandidate := s.candidates[p]
		switch {
		case isCandidate && propertiesOf(s.root.Name()+"/"+p) == s.newFiles[e.Mode]:
			s.kept = append(s.kept, e)
		case s.folders[p] && propertiesOf(s.root.Name()+"/"+p) == s.newFolder:
			err = s.enter(p)
		default:
			err = removeAll(s.root, p)
		}
		if err != nil {
			return err
		}
	}
	if len(s.kept) == keptBefore && dir != "." {
		return s.root.Remove(dir)
	}
	return nil
}

// properties is what a program can tell of a file or folder, apart from its content.
type properties struct {
	// mode holds the type too.
	mode, owner, group uint32
	// attributeNames is the length of the list of its extended attributes, which ACLs are among.
	attributeNames int
	// A file is linked if it has a second name, and backdated if its time is not that of its last change.
	linked, backdated bool
}

// propertiesOf is zero for a file that is not there.
func propertiesOf(path string) properties {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil {
		return properties{}
	}
	p := properties{mode: uint32(st.Mode), owner: st.Uid, group: st.Gid} //nolint:unconvert // It has 16 bits on macOS.
	p.attributeNames, _ = unix.Llistxattr(path, nil)
	if st.Mode&unix.S_IFMT == unix.S_IFREG {
		p.linked, p.backdated = st.Nlink > 1, st.Mtim != st.Ctim
	}
	return p
}
