// Package project is all that Rondo does with the user's repository. It keeps
// there only objects, fetched remote refs, a loop's branch and refs under
// refs/rondo/; the user's files, index and HEAD change only when they ask for a
// merge or a hand-over, and their settings and hooks only in Programs.Restore.
// It knows nothing of agents, checks or a loop's state.
package project

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/text"
)

// Project is a git repository, seen from one of its checkouts.
type Project struct {
	// Root is the main checkout. It names the project, from whichever worktree
	// it was found.
	Root string
	// Dir is the top of the checkout that it was found from.
	Dir string
	// GitDir belongs to Dir, and CommonDir to all checkouts.
	GitDir, CommonDir string
	// Env is the environment for git, hooks and gh; nil means the process's own.
	Env []string
}

// Find returns the project that a folder lies in.
func Find(ctx context.Context, dir string) (Project, error) {
	if err := needGit(ctx); err != nil {
		return Project{}, err
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Project{}, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		refusal := fault.Invalid("", "%s is not a folder", dir)
		refusal.Code = fault.CodeNoFolder
		return Project{}, refusal
	}
	out, err := git.Repo{Vars: []string{"LC_ALL=C"}}.Run(ctx, "-C", dir, "rev-parse", "--path-format=absolute",
		"--show-toplevel", "--git-dir", "--git-common-dir", "--verify", "--quiet", "HEAD")
	unborn := git.ExitCode(err) == 1
	if err != nil && !unborn {
		return Project{}, notAProject(dir, err)
	}
	lines := strings.Split(out, "\n")
	p := Project{Root: lines[0], Dir: lines[0], GitDir: lines[1], CommonDir: lines[2]}
	if unborn {
		if commit, err := p.Repo().Run(ctx, "rev-list", "-1", "--all"); err != nil || commit == "" {
			return Project{}, errors.Join(err, noCommit(p.Dir))
		}
	}
	if p.GitDir != p.CommonDir {
		all, err := p.worktrees(ctx)
		if err != nil {
			return Project{}, err
		}
		// A bare repository has no main checkout, so each worktree stands for itself.
		if home.Exists(filepath.Join(all[0].dir, ".git")) && !all[0].bare {
			p.Root = all[0].dir
		}
	}
	return p, nil
}

func notAProject(dir string, err error) error {
	refusal, ok := errors.AsType[*git.Error](err)
	switch {
	case !ok:
		return err
	case strings.Contains(refusal.Stderr, "not a git repository"):
		return fault.Invalid("", "%s is not in a git repository; run git init and make a commit there, or name another folder with -C", dir)
	case strings.Contains(refusal.Stderr, "work tree"):
		return fault.Invalid("", "%s is a git directory and not a checkout; name a checkout with -C", dir)
	}
	return fault.Invalid("", "git cannot use %s: %s", dir, refusal.Stderr)
}

func noCommit(dir string) error {
	return fault.Invalid("", "%s has no commit yet; make one with git add and git commit", dir)
}

// Repo returns the checkout for calls through package git.
func (p Project) Repo() git.Repo {
	return git.Repo{GitDir: p.GitDir, WorkTree: p.Dir, Env: p.Env}
}

// Checkouts lists the folders in which the project is checked out.
func (p Project) Checkouts(ctx context.Context) ([]string, error) {
	all, err := p.worktrees(ctx)
	dirs := []string{p.Dir}
	for _, w := range all {
		if !w.bare && w.dir != p.Dir && home.Exists(w.dir) {
			dirs = append(dirs, w.dir)
		}
	}
	return dirs, err
}

type worktree struct {
	dir, ref string
	bare     bool
}

// worktrees lists the main worktree first.
func (p Project) worktrees(ctx context.Context) ([]worktree, error) {
	lines, err := p.Repo().List(ctx, "worktree", "list", "--porcelain", "-z")
	var all []worktree
	for _, line := range lines {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "worktree":
			// Git gives the git directory instead when that lies apart, as a submodule's does.
			if len(all) == 0 && p.GitDir == p.CommonDir {
				value = p.Dir
			}
			all = append(all, worktree{dir: value})
		case "branch":
			all[len(all)-1].ref = value
		case "bare":
			all[len(all)-1].bare = true
		}
	}
	return all, err
}

// answer turns the exit code 1, by which git says "no" or "none", into no error.
func answer(out string, err error) (string, error) {
	if git.ExitCode(err) == 1 {
		return "", nil
	}
	return out, err
}

// reason returns git's own words for a failure.
func reason(err error) string {
	if refusal, ok := errors.AsType[*git.Error](err); ok && refusal.Stderr != "" {
		return text.Clip(refusal.Stderr, 2000)
	}
	return err.Error()
}
