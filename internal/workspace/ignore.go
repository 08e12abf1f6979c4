package workspace

import (
	"bufio"
	"context"
	"path"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rondo/rondo/internal/git"
)

// ignorer asks git which paths the ignore files cover. Git reads each of those
// files once, so it is started again when one changes.
type ignorer struct {
	// mu is for meet and covers, which a scan calls from several goroutines.
	mu  sync.Mutex
	git *git.Pipe
	// read holds the ignore files as they were when git may have read them.
	read map[string]file
}

func newIgnorer(repo git.Repo) *ignorer {
	return &ignorer{
		git:  repo.Pipe("check-ignore", "--no-index", "-z", "--stdin", "--verbose", "--non-matching"),
		read: map[string]file{},
	}
}

func (g *ignorer) close() {
	g.git.Close()
	clear(g.read)
}

// recheck comes before a scan, and notices the ignore files that changed or went.
func (g *ignorer) recheck(dir string) {
	for p, was := range g.read {
		var st unix.Stat_t
		if !was.settled || unix.Lstat(dir+"/"+p, &st) != nil || statOf(&st) != was.Stat {
			g.close()
			return
		}
	}
}

// meet comes before any question about the folder that holds an ignore file.
func (g *ignorer) meet(p string, st *unix.Stat_t) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if was, ok := g.read[p]; !ok || !was.settled || was.Stat != statOf(st) {
		g.git.Close()
		was.note(statOf(st), time.Now())
		g.read[p] = was
	}
}

func (g *ignorer) covers(ctx context.Context, p string) (bool, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	// The answer is the file and line of the deciding pattern, the pattern and
	// the path. The "./" keeps a leading colon from being read as magic.
	var answer [4]string
	err := g.git.Ask(ctx, "./"+p+"\x00", func(out *bufio.Reader) (err error) {
		for i := 0; i < len(answer) && err == nil; i++ {
			answer[i], err = out.ReadString(0)
		}
		return err
	})
	return len(answer[2]) > 1 && answer[2][0] != '!', err
}

// ruleFiles are the files in a folder that git and Git LFS open by themselves.
var ruleFiles = []string{".gitignore", ".gitattributes", ".lfsconfig"}

func isIgnoreFile(p string) bool { return path.Base(p) == ".gitignore" }

func isRuleFile(p string) bool { return slices.Contains(ruleFiles, path.Base(p)) }

// vetRules makes a rule file fit for git to read. A named pipe in its place
// would block git for ever, and holds nothing to lose.
func (s *surveyor) vetRules(in parent, p string) error {
	var st unix.Stat_t
	if found, err := s.lstat(in, p, &st); !found {
		return err
	}
	if isSpecial(&st) {
		s.odd.add(specialFile, p)
		return s.root.Remove(p)
	}
	if isIgnoreFile(p) {
		s.private.ignores.meet(p, &st)
	}
	return s.mend(p, &st)
}

func isSpecial(st *unix.Stat_t) bool {
	kind := st.Mode & unix.S_IFMT
	return kind != unix.S_IFDIR && kind != unix.S_IFREG && kind != unix.S_IFLNK
}
