package workspace

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/git"
)

// survey is how a folder differs from its listing. It leaves out what is
// ignored, the notes and the copied files.
type survey struct {
	// written holds the files and links that are new or may have changed.
	written []sighting
	// gone holds the listed paths that hold no file or link.
	gone []string
	// odd holds what no commit can, with the reason.
	odd dropped
	// bare holds the folders with no listed file in them, parents first.
	bare []string
	// scanned says that the whole folder was read, without trusting the watcher.
	scanned bool
	at      time.Time
}

type sighting struct {
	path string
	stat git.Stat
	size int64
	// mode is the one that git would record.
	mode string
}

func (s *survey) tidy() bool { return len(s.written)+len(s.gone)+len(s.odd) == 0 }

// paths returns those of the written files.
func (s *survey) paths() []string {
	paths := make([]string, len(s.written))
	for i, w := range s.written {
		paths[i] = w.path
	}
	return paths
}

// survey looks where the watcher saw something, or everywhere if scan is set
// or the watcher cannot say.
func (f *folder) survey(ctx context.Context, scan bool) (*survey, error) {
	if info, err := os.Lstat(f.dir); err == nil && info.Mode()&0o700 != 0o700 {
		_ = os.Chmod(f.dir, info.Mode()|0o700)
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	top, err := root.Open(".")
	if err != nil {
		return nil, err
	}
	defer top.Close()

	paths, sure := f.watcher.drain()
	s := &surveyor{folder: f, root: root, seen: make([]bool, len(f.files))}
	s.at, s.odd = time.Now(), dropped{}
	s.scanned = scan || !sure || slices.ContainsFunc(paths, isRuleFile)
	if s.scanned {
		f.watcher.restart(f.dir, len(f.files))
		f.private.ignores.recheck(f.dir)
		paths = []string{"."}
	} else {
		paths = f.watcher.outermost(append(paths, f.unsettled...))
	}
	for _, p := range paths {
		if err := s.visit(ctx, parent{int(top.Fd()), "", s.files, s.seen}, p); err != nil {
			f.watcher.close()
			return nil, err
		}
		s.findGone(p)
	}

	f.unsettled = slices.Concat(s.gone, s.bare, s.paths())
	for p := range s.odd {
		f.unsettled = append(f.unsettled, p)
	}
	return &s.survey, nil
}
