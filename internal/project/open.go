package project

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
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
	case old == commit && !exists(opening):
		return nil, nil
	case old != "":
		conflicts, err = p.refresh(ctx, r, old, commit)
	default:
		if files, _ := os.ReadDir(dir); len(files) > 0 && !exists(opening) {
			return nil, loop.Refused("%s is not empty; move it away, and open the loop again", dir)
		}
		if err = p.link(ctx, r.GitDir, commit, map[string]string{openingFile: commit}); err == nil {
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

// Edited lists the files that the person has changed in their checkout,
// committed or not. There are none if dir was never opened.
func (p Project) Edited(ctx context.Context, dir string) ([]string, error) {
	_, changes, err := p.edits(ctx, dir)
	return pathsOf(changes), err
}

func (p Project) edits(ctx context.Context, dir string) (tree string, changes []git.Change, err error) {
	r, old := p.opened(dir)
	if old == "" {
		return "", nil, nil
	}
	if exists(filepath.Join(r.GitDir, openingFile)) {
		return "", nil, loop.Refused("the last refresh of %s was cut short; run rondo open again", dir)
	}
	r, done, err := withOwnIndex(r)
	if err != nil {
		return "", nil, err
	}
	defer done()
	if tree, err = treeOfFiles(ctx, r); err != nil {
		return "", nil, err
	}
	changes, err = r.Changes(ctx, old, tree)
	return tree, changes, err
}

// Edits is the person's work, taken in from their checkout.
type Edits struct {
	// Paths is empty, and so is all else, if they changed nothing.
	Paths []string
	// Commit is the loop's commit with the edits.
	Commit, Tree string
	// Originals is the seal's commit with the edits, and with nothing of the agent's.
	Originals string
	// Entangled lists the locked files whose originals stay as they were, because
	// the person's edits lie inside lines that the agent wrote.
	Entangled []string
}

// TakeEdits lays the edits in the person's checkout over a loop's commit and
// over its originals. It leaves the checkout alone: once the result is stored,
// Open it at the new commit, and the edits no longer count as new.
func (p Project) TakeEdits(ctx context.Context, dir, commit string, seal loop.Seal) (Edits, error) {
	const message = "chore: take in edits made by hand"
	edited, changes, err := p.edits(ctx, dir)
	if err != nil || len(changes) == 0 {
		return Edits{}, err
	}
	e := Edits{Paths: pathsOf(changes)}
	marked, err := p.Unresolved(ctx, edited, e.Paths)
	if err != nil {
		return Edits{}, err
	}
	if len(marked) > 0 {
		return Edits{}, loop.Refused("conflict markers are left in %s; resolve them in %s, and recheck again", loop.List(marked), dir)
	}
	_, old := p.opened(dir)
	m, err := p.mergeTrees(ctx, old, commit, edited)
	if err != nil {
		return Edits{}, err
	}
	if len(m.conflicts) > 0 {
		return Edits{}, loop.Refused("the loop has also changed %s since you opened it; run rondo open again, resolve the conflicts, and recheck", loop.List(m.conflicts))
	}
	e.Tree = m.tree
	// If the commit has the edits, they were taken in before.
	if e.Commit, err = p.commitOn(ctx, commit, m.tree, message); err != nil || e.Commit == commit {
		return Edits{}, err
	}
	if seal.Originals == "" {
		return e, nil
	}
	originals, entangled, err := p.overlay(ctx, seal.Originals, old, changes)
	if err != nil {
		return Edits{}, err
	}
	if e.Entangled, err = git.Match(ctx, seal.Locked, entangled); err != nil {
		return Edits{}, err
	}
	e.Originals, err = p.commitOn(ctx, seal.Originals, originals, message)
	return e, err
}

// AddWorktree hands work over: it makes a worktree in dir on a new branch at
// base, where what commit changes since base is uncommitted.
func (p Project) AddWorktree(ctx context.Context, dir, branch, base, commit string) error {
	if _, err := p.Repo().Run(ctx, "check-ref-format", heads+branch); err != nil || strings.HasPrefix(branch, "-") {
		return loop.Invalid("branch", "git does not allow %q as the name of a branch", branch)
	}
	taken, err := p.BranchExists(ctx, branch)
	if err != nil {
		return err
	}
	if taken {
		return loop.Refused("there is a branch %s already; choose another name", branch)
	}
	if files, err := os.ReadDir(dir); len(files) > 0 || err != nil && !errors.Is(err, os.ErrNotExist) {
		return loop.Refused("%s is in use; choose another folder", dir)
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
