package pool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
)

// mirror is a worker's copy of a project: a repository with nothing checked
// out, which stands where the person's own does for a local step.
type mirror struct {
	dir  string
	repo git.Repo
}

func mirrorAt(dir string) mirror {
	return mirror{dir, git.Repo{GitDir: filepath.Join(dir, ".git"), WorkTree: dir}}
}

// prepare makes the mirror if need be, and writes the assignment's untracked files into it.
func (m mirror) prepare(ctx context.Context, o assignment) error {
	if _, err := os.Stat(m.repo.GitDir); err != nil {
		format := "sha1"
		if len(o.Step.Commit) == 64 {
			format = "sha256"
		}
		fresh := m.dir + home.Draft
		if _, err := (git.Repo{}).Run(ctx, "init", "--quiet", "--template=", "--object-format="+format, fresh); err != nil {
			return err
		}
		if err := os.Rename(fresh, m.dir); err != nil {
			return err
		}
	}
	files := slices.Clone(o.Copies)
	for _, name := range gitFiles {
		if content := o.GitFiles[name]; content != "" {
			files = append(files, copiedFile{".git/" + name, 0o600, []byte(content)})
		} else {
			_ = os.Remove(filepath.Join(m.repo.GitDir, name))
		}
	}
	return errors.Join(writeCopies(m.dir, o.Step.Copy, files), touch(m.dir))
}

// maxKnownCommits bounds the commits that a worker says it has. One left out costs only traffic.
const maxKnownCommits = 32

// receive gets the commits that the mirror lacks, and keeps them under a loop's refs.
func (m mirror) receive(ctx context.Context, o assignment, fetch func(packRequest, func(pack io.Reader) error) error) error {
	have, err := knownCommits(ctx, m.repo, o.Commits)
	if err != nil {
		return err
	}
	kept := "refs/rondo/" + o.Step.Loop + "/got/"
	if len(have) < len(o.Commits) {
		for _, refs := range []string{kept, "refs/rondo/*/got/*"} {
			tips, err := m.repo.Run(ctx, "for-each-ref", fmt.Sprint("--count=", maxKnownCommits/2),
				"--sort=-committerdate", "--format=%(objectname)", refs)
			if err != nil {
				return err
			}
			have = append(have, strings.Fields(tips)...)
		}
		// A pack arrives whole or not at all, so a commit that is here has all its files.
		err := fetch(packRequest{have}, func(pack io.Reader) error {
			_, err := m.repo.Feed(ctx, pack, "index-pack", "--stdin")
			return err
		})
		if err != nil {
			return err
		}
	}
	var updates strings.Builder
	for _, id := range o.Commits {
		fmt.Fprintf(&updates, "update %s%s %[2]s\n", kept, id)
	}
	_, err = m.repo.Feed(ctx, strings.NewReader(updates.String()), "update-ref", "--stdin")
	return err
}

// aside returns the commits that were kept beside a step's ref, by the rest of their names.
func (m mirror) aside(ctx context.Context, ref string) (map[string]string, error) {
	out, err := m.repo.Run(ctx, "for-each-ref", "--format=%(refname) %(objectname)", ref+"-*")
	commits := map[string]string{}
	for line := range strings.Lines(out) {
		name, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		commits[strings.TrimPrefix(name, ref+"-")] = id
	}
	return commits, err
}

func touch(path string) error { return os.Chtimes(path, time.Time{}, time.Now()) }
