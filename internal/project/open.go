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
)

// Files in the git directory of the person's checkout.
const (
	// openedFile names the loop's commit that their edits are measured from.
	openedFile = "RONDO_OPENED"
	// openingFile names the next such commit while the files change to it.
	openingFile = "RONDO_OPENING"
)

func (p Project) opened(dir string) (r git.Repo, commit string) {
	r = git.Repo{GitDir: filepath.Join(dir, ".git"), WorkTree: dir, Env: p.Env}
	content, _ := os.ReadFile(filepath.Join(r.GitDir, openedFile))
	return r, string(content)
}

// Open gives the person a full checkout of a loop's commit in dir, which is not
// among the project's worktrees. If dir is one already, it moves to the commit
// and keeps their edits; the files in which that left conflicts are returned.
func (p Project) Open(ctx context.Context, dir, commit string) (conflicts []string, err error) {
	r, old := p.opened(dir)
	opening := filepath.Join(r.GitDir, openingFile)
	switch {
	case old == commit && !home.Exists(opening):
		return nil, nil
	case old != "":
		conflicts, err = p.refresh(ctx, r, old, commit)
	default:
		if files, _ := os.ReadDir(dir); len(files) > 0 && !home.Exists(opening) {
			return nil, fault.Refused("%s is not empty; move it away, and open the loop again", dir)
		}
		err = p.link(ctx, r.GitDir, commit, map[string]string{openingFile: commit})
		if err == nil {
			err = checkOut(ctx, r, commit)
		}
	}
	if err != nil {
		return nil, err
	}
	return conflicts, os.Rename(opening, filepath.Join(r.GitDir, openedFile))
}

func (p Project) refresh(ctx context.Context, r git.Repo, old, commit string) ([]string, error) {
	scratch, done, err := withOwnIndex(r)
	if err != nil {
		return nil, err
	}
	defer done()
	edited, err := treeOfFiles(ctx, scratch)
	if err != nil {
		return nil, err
	}
	m, err := p.mergeTrees(ctx, old, commit, edited)
	if err != nil {
		return nil, err
	}
	// A conflict that markers cannot show, as in a binary file, keeps the person's side.
	marked, err := p.Unresolved(ctx, m.tree, m.conflicts)
	if err != nil {
		return nil, err
	}
	tree, err := r.EditTree(ctx, m.tree, except(m.theirs, marked))
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(r.GitDir, openingFile), []byte(commit), 0o600); err != nil {
		return nil, err
	}
	if _, err := scratch.Run(ctx, "read-tree", "-m", "-u", "--no-recurse-submodules", edited, tree); err != nil {
		return nil, err
	}
	// Detaching first keeps the reset from moving a branch that they made there.
	if _, err := r.Run(ctx, "update-ref", "--no-deref", "-m", ownMove+": open", "HEAD", commit); err != nil {
		return nil, err
	}
	_, err = r.Run(ctx, "reset", "--quiet")
	return m.conflicts, err
}

func except(entries []git.Entry, paths []string) []git.Entry {
	skip := map[string]bool{}
	for _, path := range paths {
		skip[path] = true
	}
	var rest []git.Entry
	for _, e := range entries {
		if !skip[e.Path] {
			rest = append(rest, e)
		}
	}
	return rest
}

// AddWorktree hands work over: it makes a worktree in dir on a new branch at
// base, where what commit changes since base is uncommitted.
func (p Project) AddWorktree(ctx context.Context, dir, branch, base, commit string) error {
	if _, err := p.Repo().Run(ctx, "check-ref-format", heads+branch); err != nil || strings.HasPrefix(branch, "-") {
		return fault.Invalid("branch", "git does not allow %q as the name of a branch", branch)
	}
	taken, err := p.BranchExists(ctx, branch)
	if err != nil {
		return err
	}
	if taken {
		return fault.Refused("there is a branch %s already; choose another name", branch)
	}
	if files, err := os.ReadDir(dir); len(files) > 0 || err != nil && !errors.Is(err, os.ErrNotExist) {
		return fault.Refused("%s is in use; choose another folder", dir)
	}
	r := git.Repo{Env: p.Env}
	for _, args := range [][]string{
		{"-C", p.Dir, "worktree", "add", "--quiet", "--no-checkout", "--no-track", "-b", branch, "--", dir, base},
		{"-C", dir, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit},
		{"-C", dir, "reset", "--quiet"},
	} {
		if _, err := r.Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
