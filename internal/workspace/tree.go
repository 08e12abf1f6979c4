package workspace

import (
	"context"
	"os"
	"slices"

	"github.com/rondo/rondo/internal/git"
)

// Tree is the folder where rounds run. Nothing in it is ever saved.
type Tree struct{ *folder }

// OpenTree returns the tree in dir, for the project with this root. Rondo's own
// files for it go in dir+".git". The folder itself is made by Checkout.
func OpenTree(ctx context.Context, project, dir string) (*Tree, error) {
	f, err := openFolder(ctx, project, dir)
	if err != nil {
		return nil, err
	}
	return &Tree{f}, nil
}

// Checkout makes the tree hold exactly the files of the target's commit, the
// hidden ones too, as a repository with a clean status. What earlier rounds
// left in ignored places stays, unless clean is set.
func (r *Tree) Checkout(ctx context.Context, t Target, clean bool) (err error) {
	defer r.settle("update", &err)
	t.Hidden = nil
	if t, err = t.checked(); err != nil {
		return err
	}
	if clean {
		if err := Remove(r.dir); err != nil {
			return err
		}
	}
	if ready, err := r.prepare(ctx, t); err != nil || ready {
		return err
	}
	found, err := r.survey(ctx, false)
	if err != nil {
		return err
	}
	if err := r.reset(ctx, t, found, func(sighting) bool { return false }); err != nil {
		return err
	}
	if err := r.removeBare(found.bare); err != nil {
		return err
	}
	return r.furnish(ctx, nil)
}

// Altered returns the commit's files, of those that the patterns select, that
// have been rewritten or removed since Checkout. Nothing may be running there.
func (r *Tree) Altered(ctx context.Context, patterns []string) (altered []string, err error) {
	defer r.settle("look at", &err)
	found, err := r.survey(ctx, true)
	if err != nil {
		return nil, err
	}
	suspects := slices.DeleteFunc(append(found.paths(), found.gone...), func(p string) bool { return r.files.find(p) == nil })
	if suspects, err = git.Match(ctx, patterns, suspects); err != nil {
		return nil, err
	}
	slices.Sort(suspects)
	return slices.DeleteFunc(suspects, func(p string) bool {
		return !slices.Contains(found.gone, p) && r.sameContent(ctx, r.files.find(p))
	}), ctx.Err()
}

// removeBare removes the folders that hold neither listed nor ignored files.
func (r *Tree) removeBare(dirs []string) error {
	root, err := os.OpenRoot(r.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, dir := range slices.Backward(dirs) {
		if r.files.find(dir) == nil && throughFolders(root, dir) {
			_ = root.Remove(dir)
		}
	}
	return nil
}
