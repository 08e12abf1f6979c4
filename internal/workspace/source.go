package workspace

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/git"
)

// source is the project, as the store that commits come from and go to.
type source struct {
	root string
	repo git.Repo
	// common is the git directory that the project's worktrees share.
	common    string
	objectDir string
	format    git.Format
	config    map[string]string
	objects   *git.Objects
	refs      *git.Pipe
}

func openSource(ctx context.Context, root string) (*source, error) {
	out, err := git.Repo{}.Run(ctx, "-C", root, "rev-parse", "--path-format=absolute",
		"--git-dir", "--git-common-dir", "--git-path", "objects", "--show-object-format")
	if err != nil {
		return nil, fmt.Errorf("open the project %s: %w", root, err)
	}
	facts := strings.Split(out, "\n")
	if len(facts) != 4 {
		return nil, fmt.Errorf("the path %q has a line break in it: move the project", root)
	}
	s := &source{
		root: root, repo: git.Repo{GitDir: facts[0]}, common: facts[1], objectDir: facts[2],
		format: git.Format(facts[3]), config: map[string]string{},
	}
	settings, err := s.repo.List(ctx, "config", "-z", "--list")
	if err != nil {
		return nil, err
	}
	for _, setting := range settings {
		key, value, hasValue := strings.Cut(setting, "\n")
		if !hasValue {
			value = "true"
		}
		s.config[key] = value
	}
	s.objects = s.repo.Objects(s.objectDir, s.format)
	s.refs = s.repo.Pipe("update-ref", "-z", "--stdin")
	return s, nil
}

func (s *source) close() {
	s.objects.Close()
	s.refs.Close()
}

// identity is the user's name and address, or else Rondo's.
func (s *source) identity() (name, email string) {
	plain := strings.NewReplacer("<", "", ">", "", "\n", " ").Replace
	return cmp.Or(plain(s.config["user.name"]), "Rondo"), cmp.Or(plain(s.config["user.email"]), "rondo@localhost")
}

func (s *source) commit(tree, parent, subject string) (string, error) {
	name, email := s.identity()
	now := time.Now()
	who := fmt.Sprintf("%s <%s> %d %s", name, email, now.Unix(), now.Format("-0700"))
	return s.objects.WriteCommit(git.CommitObject{Tree: tree, Parents: []string{parent}, Author: who, Committer: who, Message: subject})
}

func (s *source) treeOf(ctx context.Context, commit string) (string, error) {
	c, err := s.objects.ReadCommit(ctx, commit)
	return c.Tree, err
}

// keep points one of Rondo's own refs at a commit.
func (s *source) keep(ctx context.Context, ref, commit string) error {
	if !strings.HasPrefix(ref, "refs/rondo/") || strings.Contains(ref, "..") {
		return fmt.Errorf("a snapshot's ref must lie under refs/rondo/, and %q does not", ref)
	}
	update := func() error {
		return s.refs.Ask(ctx, "start\x00update "+ref+"\x00"+commit+"\x00\x00commit\x00", func(out *bufio.Reader) error {
			_, _ = out.ReadString('\n')
			_, err := out.ReadString('\n')
			return err
		})
	}
	err := update()
	// Only this step writes this ref, so a lock that git waited for in vain is
	// one that a crash left.
	if err != nil && os.Remove(filepath.Join(s.common, ref+".lock")) == nil {
		err = update()
	}
	return err
}

// fetchMissing has a partial clone fetch the files that it has left on its
// remote, and reports whether it could.
func (s *source) fetchMissing(ctx context.Context, files listing) bool {
	if packs, _ := filepath.Glob(filepath.Join(s.objectDir, "pack", "*.promisor")); len(packs) == 0 {
		return false
	}
	var ids strings.Builder
	for _, e := range files {
		if !e.inSubmodule && e.Mode != git.ModeSubmodule {
			ids.WriteString(e.ID + "\n")
		}
	}
	// Packing is what makes git fetch them in one request. The pack is not wanted.
	cmd := s.repo.Command(ctx, "pack-objects", "--stdout", "--quiet", "--window=0")
	cmd.Stdin = strings.NewReader(ids.String())
	return cmd.Run() == nil
}

// file returns one of the files in the project's git directory, if it is there.
func (s *source) file(name string) string {
	content, _ := os.ReadFile(filepath.Join(s.common, name))
	return string(content)
}

func (s *source) setting(key, otherwise string) string {
	if value, ok := s.config[key]; ok {
		return value
	}
	return otherwise
}

// lfsDir is where Git LFS keeps the project's content. It need not exist.
func (s *source) lfsDir() string {
	dir := s.setting("lfs.storage", "lfs")
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(s.common, dir)
}
