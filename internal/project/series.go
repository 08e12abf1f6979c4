package project

import (
	"context"
	"slices"

	"github.com/rondo/rondo/internal/git"
)

// Piece is one of several commits that land together.
type Piece struct {
	Tree, Message string
}

// commitAll makes the commits that land, and returns the last. If the work changes nothing, that is the base.
func (p Project) commitAll(ctx context.Context, l Landing) (tip string, err error) {
	pieces := l.Series
	if pieces == nil {
		if changes, err := p.Repo().Changes(ctx, l.Base, l.Commit); err != nil || len(changes) == 0 {
			return l.Base, err
		}
		pieces = []Piece{{Tree: l.Commit, Message: l.Message}}
	}
	for _, piece := range pieces {
		l.Commit = piece.Tree
		l.Message = piece.Message
		l.Base, err = p.commitAsUser(ctx, l)
		if err != nil {
			return "", err
		}
	}
	return l.Base, nil
}

// Replay makes on a tree the change that leads from one commit to another. Conflicts are left with their markers.
func (p Project) Replay(ctx context.Context, onto, from, to string) (tree string, conflicts []string, err error) {
	m, err := p.mergeTrees(ctx, from, onto, to)
	return m.tree, m.conflicts, err
}

// Differences returns the edits that make some paths of a tree what they are in another.
func (p Project) Differences(ctx context.Context, tree, source string, paths ...string) ([]git.Entry, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	changes, err := p.Repo().Changes(ctx, tree, source)
	return slices.DeleteFunc(git.NewSides(changes), func(e git.Entry) bool { return !slices.Contains(paths, e.Path) }), err
}

// Amend returns a child of a commit with some edits, or the commit itself if they change nothing. It has that commit's
// author and time, so the same edits always give the same child.
func (p Project) Amend(ctx context.Context, commit, message string, edits ...git.Entry) (git.Commit, error) {
	read, err := p.Repo().ReadCommits(ctx, commit)
	if err != nil {
		return git.Commit{}, err
	}
	parent := read[0]
	made, err := p.Repo().WriteCommits(ctx, commit,
		git.Draft{Changes: edits, Author: parent.Author, Committer: parent.Committer, Message: message + "\n"})
	if err != nil || made[0].Tree == parent.Tree {
		return parent, err
	}
	return made[0], nil
}
