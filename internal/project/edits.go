package project

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

// Edited lists the files that the person has changed in their checkout,
// committed or not. There are none if dir was never opened.
func (p Project) Edited(ctx context.Context, dir string) ([]string, error) {
	_, changes, err := p.edits(ctx, dir)
	return pathsOf(changes), err
}

func (p Project) edits(ctx context.Context, dir string) (tree string, changes []git.Change, err error) {
	r, old := p.opened(dir)
	if dir == "" || old == "" {
		return "", nil, nil
	}
	if home.Exists(filepath.Join(r.GitDir, openingFile)) {
		return "", nil, fault.Refused("the last refresh of %s was cut short; run rondo open again", dir)
	}
	r, done, err := withOwnIndex(r)
	if err != nil {
		return "", nil, err
	}
	defer done()
	tree, err = treeOfFiles(ctx, r)
	if err != nil {
		return "", nil, err
	}
	changes, err = r.Changes(ctx, old, tree)
	return tree, changes, err
}

// Edits is the person's work, taken in from their checkout or from the loop's branch.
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

// handEdit is a change that the person made to one of the loop's commits.
type handEdit struct {
	// from is the commit that they began with, and to the commit or tree that they made of it.
	from, to string
	// committed is set if to is their commit on the loop's branch.
	committed bool
	// where names the branch or the folder.
	where string
}

// handEdits finds the person's commits on a loop's branch, and the edits in their checkout.
func (p Project) handEdits(ctx context.Context, dir, branch, commit string) ([]handEdit, error) {
	all, err := p.branchEdits(ctx, branch, commit)
	if err != nil {
		return nil, err
	}
	tree, changes, err := p.edits(ctx, dir)
	if len(changes) > 0 {
		_, opened := p.opened(dir)
		all = append(all, handEdit{from: opened, to: tree, where: dir})
	}
	return all, err
}

func (p Project) branchEdits(ctx context.Context, branch, commit string) ([]handEdit, error) {
	tip, err := p.Lookup(ctx, heads+branch)
	if err != nil {
		return nil, err
	}
	if theirs, err := p.hasUserCommits(ctx, branch, tip, commit); err != nil || !theirs {
		return nil, err
	}
	from, err := p.Repo().Run(ctx, "merge-base", commit, tip)
	if err != nil {
		return nil, err
	}
	// If they amended a snapshot, only the reflog knows what they began with.
	moves, err := p.moves(ctx, heads+branch)
	if i := slices.IndexFunc(moves, func(m move) bool { return m.own }); i >= 0 {
		amended, err := p.Contains(ctx, moves[i].commit, from)
		if err != nil {
			return nil, err
		}
		if amended {
			from = moves[i].commit
		}
	}
	return []handEdit{{from: from, to: tip, committed: true, where: branch}}, err
}

// refuseUncheckedEdits refuses a landing that would leave out something that the person changed by hand.
func (p Project) refuseUncheckedEdits(ctx context.Context, l Landing) error {
	edits, err := p.handEdits(ctx, l.Checkout, l.Branch, l.Commit)
	if err != nil {
		return err
	}
	for _, e := range edits {
		m, err := p.mergeTrees(ctx, e.from, l.Commit, e.to)
		if err != nil {
			return err
		}
		missing, err := p.Repo().Changes(ctx, l.Commit, m.tree)
		if err != nil {
			return err
		}
		if paths := append(pathsOf(missing), m.conflicts...); len(paths) > 0 {
			slices.Sort(paths)
			return fault.Refused("your changes to %s in %s have not been checked",
				text.List(slices.Compact(paths)), e.where).Then(next.Recheck.To("Undo them, or add them to the work").On(l.name()))
		}
	}
	return nil
}

// TakeEdits lays the person's commits on a loop's branch, and the edits in their
// checkout, over the loop's commit and over its originals. It changes neither the
// branch nor the checkout: once the result is stored, Open the checkout at the
// new commit, and the edits no longer count as new.
func (p Project) TakeEdits(ctx context.Context, dir, branch, commit string, seal loop.Seal) (Edits, error) {
	edits, err := p.handEdits(ctx, dir, branch, commit)
	if err != nil {
		return Edits{}, err
	}
	taken := Edits{Commit: commit, Originals: seal.Originals}
	for _, e := range edits {
		if err := p.takeEdit(ctx, &taken, e, seal.Locked); err != nil {
			return Edits{}, err
		}
	}
	if taken.Commit == commit {
		return Edits{}, nil
	}
	slices.Sort(taken.Paths)
	taken.Paths = slices.Compact(taken.Paths)
	return taken, nil
}

func (p Project) takeEdit(ctx context.Context, taken *Edits, e handEdit, locked []string) error {
	const message = "chore: take in edits made by hand"
	changes, err := p.Repo().Changes(ctx, e.from, e.to)
	if err != nil {
		return err
	}
	marked, err := p.Unresolved(ctx, e.to, pathsOf(changes))
	if err != nil {
		return err
	}
	if len(marked) > 0 {
		return fault.Refused("conflict markers are left in %s; resolve them in %s, and recheck again", text.List(marked), e.where)
	}
	m, err := p.mergeTrees(ctx, e.from, taken.Commit, e.to)
	switch {
	case err != nil:
		return err
	case len(m.conflicts) > 0 && e.committed:
		return fault.Refused("the loop has also changed %s; run git merge %.10s on %s, resolve the conflicts, and recheck",
			text.List(m.conflicts), taken.Commit, e.where)
	case len(m.conflicts) > 0:
		return fault.Refused("the loop has also changed %s since you opened it; run rondo open again, resolve the conflicts, and recheck",
			text.List(m.conflicts))
	}
	// If the commit has the edits, they were taken in before.
	if tree, err := p.Repo().Tree(ctx, taken.Commit); err != nil || tree == m.tree {
		return err
	}
	parents := []string{taken.Commit}
	if e.committed {
		parents = append(parents, e.to)
	}
	taken.Tree = m.tree
	taken.Paths = append(taken.Paths, pathsOf(changes)...)
	taken.Commit, err = p.Repo().CommitTree(ctx, m.tree, message, parents...)
	if err != nil || taken.Originals == "" {
		return err
	}

	originals, entangled, err := p.overlay(ctx, taken.Originals, e.from, changes)
	if err != nil {
		return err
	}
	entangled, err = git.Match(ctx, locked, entangled)
	if err != nil {
		return err
	}
	taken.Entangled = append(taken.Entangled, entangled...)
	taken.Originals, err = p.commitOn(ctx, taken.Originals, originals, message)
	return err
}
