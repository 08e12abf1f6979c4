package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
	// format is the hash function: sha1 or sha256.
	format string
	config map[string]string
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
		root:      root,
		repo:      flushing(git.Repo{GitDir: facts[0], Vars: []string{"GIT_NO_REPLACE_OBJECTS=1"}}),
		common:    facts[1],
		objectDir: facts[2],
		format:    facts[3],
		config:    map[string]string{},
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
	return s, nil
}

// flushing returns a repository whose calls return only when the objects and
// refs that they wrote are on the disk. By default git flushes neither.
func flushing(repo git.Repo) git.Repo {
	repo.Settings = []string{"core.fsync=objects,pack-metadata,reference", "core.fsyncMethod=batch"}
	return repo
}

// identity is the user's name and address, or else Rondo's.
func (s *source) identity() (name, email string) {
	plain := strings.NewReplacer("<", "", ">", "", "\n", " ").Replace
	return cmp.Or(plain(s.config["user.name"]), "Rondo"), cmp.Or(plain(s.config["user.email"]), "rondo@localhost")
}

// signatures returns a snapshot's author and committer, with the user's address and the time now. The
// committer's zone is one that git itself never writes. Otherwise a snapshot that is taken in the same
// second as the agent's own commit would be that very commit, which would then pass for one of the project's.
func (s *source) signatures(committerName string) (author, committer string) {
	name, email := s.identity()
	now := time.Now()
	author = fmt.Sprintf("%s <%s> %d %s", name, email, now.Unix(), now.Format("-0700"))
	return author, fmt.Sprintf("%s <%s> %d -0000", committerName, email, now.Unix())
}

// keep points one of Rondo's own refs at a commit.
func (s *source) keep(ctx context.Context, ref, commit string) error {
	if !strings.HasPrefix(ref, "refs/rondo/") || strings.Contains(ref, "..") {
		return fmt.Errorf("a snapshot's ref must lie under refs/rondo/, and %q does not", ref)
	}
	path := filepath.Join(s.common, ref)
	_, err := s.repo.Run(ctx, "update-ref", ref, commit)
	// Only this step writes this ref, so a lock on it is one that a crash left.
	if err != nil && os.Remove(path+".lock") == nil {
		_, err = s.repo.Run(ctx, "update-ref", ref, commit)
	}
	if err != nil {
		return err
	}
	// Git flushes the ref's file and then renames it, but does not flush the rename.
	dir, err := os.Open(filepath.Dir(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // The refs are in a reftable.
	}
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// withContent calls use, which needs the content of some entries. If that fails in a
// partial clone, it fetches the content from the remote and calls use again.
func (s *source) withContent(ctx context.Context, entries []git.Entry, use func() error) error {
	err := use()
	if err == nil {
		return nil
	}
	if packs, _ := filepath.Glob(filepath.Join(s.objectDir, "pack", "*.promisor")); len(packs) == 0 {
		return err
	}
	var ids strings.Builder
	for _, e := range entries {
		if !e.Removed() && e.Mode != git.ModeSubmodule {
			ids.WriteString(e.ID + "\n")
		}
	}
	// Packing is what makes git fetch them in one request. The pack is not wanted.
	cmd := s.repo.Command(ctx, "pack-objects", "--stdout", "--quiet", "--window=0")
	cmd.Stdin = strings.NewReader(ids.String())
	if cmd.Run() != nil {
		return err
	}
	return use()
}

// removeBlankObjects removes the loose objects that a power cut has left empty or
// full of zeros. Git takes any such file for the object, and would never store it again.
func (s *source) removeBlankObjects() {
	names, _ := fs.Glob(os.DirFS(s.objectDir), "[0-9a-f][0-9a-f]/[0-9a-f]*")
	for _, name := range names {
		file, err := os.Open(filepath.Join(s.objectDir, name))
		if err != nil {
			continue
		}
		var first [1]byte
		_, err = file.Read(first[:])
		file.Close()
		if first[0] == 0 && (err == nil || errors.Is(err, io.EOF)) {
			_ = os.Remove(file.Name())
		}
	}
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

// asksForCRLF reports whether the project's settings may give any text file other line ends than it is stored with.
func (s *source) asksForCRLF() bool {
	autoCRLF := s.setting("core.autocrlf", "false")
	return autoCRLF != "false" && autoCRLF != "input" || strings.EqualFold(s.setting("core.eol", "native"), "crlf")
}

// lfsDir is where Git LFS keeps the project's content. It need not exist.
func (s *source) lfsDir() string {
	dir := s.setting("lfs.storage", "lfs")
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(s.common, dir)
}
