package project

import (
	"context"
	"path/filepath"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
)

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
	if home.Exists(filepath.Join(r.GitDir, openingFile)) {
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
