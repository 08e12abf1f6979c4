package workspace

import (
	"cmp"
	"context"

	"github.com/rondo/rondo/internal/git"
)

// Tree is the folder where rounds run. Nothing in it is ever saved.
type Tree struct {
	*folder
	// scanned is what ScanAhead found, until the next Checkout.
	scanned *status
}

// OpenTree returns the tree in dir, for the project with this root. Rondo's own
// files for it go in dir+".git". The folder itself is made by Checkout.
func OpenTree(ctx context.Context, project, dir string) (*Tree, error) {
	f, err := openFolder(ctx, project, dir)
	if err != nil {
		return nil, err
	}
	return &Tree{folder: f}, nil
}

// Checkout makes the tree hold exactly the files of the target's commit, the
// hidden ones too, as a repository with a clean status. What earlier rounds
// left in ignored places stays, unless clean is set.
func (r *Tree) Checkout(ctx context.Context, t Target, clean bool) (err error) {
	defer r.finish("update", &err)
	scanned := r.scanned
	r.scanned = nil
	t.Hidden = nil
	t, err = t.checked()
	if err != nil {
		return err
	}
	if clean {
		if done, err := r.cleanInPlace(ctx, t); done && err == nil || ctx.Err() != nil {
			return cmp.Or(err, context.Cause(ctx))
		}
		return r.recreate(ctx, t)
	}
	if done, err := r.prepare(ctx, t); err != nil || done {
		return err
	}
	if scanned != nil {
		return r.reset(ctx, t, *scanned)
	}
	found, err := r.removeOddFiles(ctx)
	if err != nil {
		return err
	}
	return r.reset(ctx, t, found)
}

// ScanAhead looks now for what the next Checkout must undo, so that this can be done while an
// agent works. Nothing may run in the tree until then. If it fails, Checkout scans again.
func (r *Tree) ScanAhead(ctx context.Context) {
	r.scanned = nil
	if r.view == nil {
		return
	}
	if found, err := r.removeOddFiles(ctx); err == nil {
		r.scanned = &found
	}
}

// Altered returns the commit's files, of those that the patterns select, that
// have been rewritten or removed since Checkout. Nothing may be running there.
func (r *Tree) Altered(ctx context.Context, patterns []string) (altered []string, err error) {
	defer r.finish("look at", &err)
	walked, err := r.walk(ctx)
	if err != nil {
		return nil, err
	}
	// Making a script executable does not alter it.
	found, err := r.status(ctx, walked, "core.fileMode=false")
	if err != nil {
		return nil, err
	}
	return git.Match(ctx, patterns, newPathSet(git.Paths(found.changed)))
}
