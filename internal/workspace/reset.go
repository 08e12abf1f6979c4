package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/git"
)

// reset makes the folder hold a target's files and, apart from what is ignored,
// no others. Strays that spare selects stay too.
func (f *folder) reset(ctx context.Context, t Target, found *survey, spare func(sighting) bool) error {
	tree, err := f.src.treeOf(ctx, t.Commit)
	if err != nil {
		return err
	}
	next := record{Target: t, Held: t.Commit}
	if tree == f.tree && found.tidy() && t.Root == f.record.Root && slices.Equal(t.Copy, f.record.Copy) {
		return f.write(next)
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer root.Close()

	was := f.record
	if err := f.write(record{Target: t, Held: t.Commit, Moving: true}); err != nil {
		return err
	}
	for _, name := range was.Copy {
		if !slices.Contains(t.Copy, name) && f.files.find(name) == nil && len(f.files.under(name)) == 0 && throughFolders(root, name) {
			if err := removeAll(root, name); err != nil {
				return err
			}
		}
	}
	changes, err := f.retarget(ctx, was.Target, t, tree)
	if err != nil {
		return err
	}
	for {
		if err := f.restore(ctx, root, found, changes); err != nil {
			return err
		}
		// What is a stray depends on the ignore files, so those come first.
		again := slices.ContainsFunc(changes, func(c file) bool { return isIgnoreFile(c.Path) }) ||
			slices.ContainsFunc(slices.Concat(found.gone, found.paths()), isIgnoreFile)
		if again {
			if found, err = f.survey(ctx, true); err != nil {
				return err
			}
		}
		if again, err = f.removeStrays(root, found, spare); err != nil {
			return err
		}
		if !again {
			return f.write(next)
		}
		if found, err = f.survey(ctx, true); err != nil {
			return err
		}
		changes = nil
	}
}

// retarget returns the changes that bring the listing to a tree. That is all of
// it if the rules for converting files are not as they were.
func (f *folder) retarget(ctx context.Context, was, t Target, tree string) ([]file, error) {
	from := f.tree
	if was.Root != t.Root {
		f.view, f.inner = newView(f.src, t.Root, t.Hidden), inner{}
		converts, err := f.pin(ctx, t.Root)
		if err != nil {
			return nil, err
		}
		if converts {
			from = ""
		}
	}
	f.tree = tree
	if from != "" {
		return f.changes(ctx, f.files, from, tree)
	}
	changes, err := f.changes(ctx, nil, "", tree)
	slices.SortFunc(changes, byPath)
	all := listing(slices.Clip(changes))
	for _, e := range f.files {
		if all.find(e.Path) == nil {
			changes = append(changes, fileOf(git.Removal(e.Path)))
		}
	}
	return changes, err
}

// restore applies changes to the listing and the folder, and rewrites the
// listed files that were found changed or gone.
func (f *folder) restore(ctx context.Context, root *os.Root, found *survey, changes []file) error {
	gone := map[string]bool{}
	for _, p := range found.gone {
		gone[p] = true
	}
	stale := slices.Concat(found.gone, found.paths())
	for _, c := range changes {
		// A path that is gone may now lead through a link, to some other file.
		if stale = append(stale, c.Path); c.Removed() && !gone[c.Path] && f.files.find(c.Path) != nil {
			if err := removeAll(root, c.Path); err != nil {
				return err
			}
			removeEmptyParents(root, c.Path)
		}
	}
	f.files, f.inner.index = f.files.with(changes), git.Stat{}
	f.unsettled = append(f.unsettled, stale...)

	slices.Sort(stale)
	var wanted listing
	for _, p := range slices.Compact(stale) {
		if e := f.files.find(p); e != nil {
			wanted = append(wanted, *e)
		}
	}
	return f.extract(ctx, wanted)
}

func (f *folder) extract(ctx context.Context, wanted listing) error {
	// A submodule is its files, or else an empty folder.
	wanted = slices.DeleteFunc(wanted, func(e file) bool { return e.Mode == git.ModeSubmodule && len(f.files.under(e.Path)) > 0 })
	if wanted = f.extractVerbatim(ctx, wanted); len(wanted) == 0 {
		return nil
	}
	for i := range wanted {
		wanted[i].Stat = git.Stat{}
	}
	written, err := f.private.extract(ctx, wanted)
	if err != nil && f.src.fetchMissing(ctx, wanted) {
		written, err = f.private.extract(ctx, wanted)
	}
	now := time.Now()
	for _, e := range written {
		f.files.find(e.Path).note(e.Stat, now)
	}
	return err
}

// removeStrays removes what was found that the listing lacks. It reports
// whether an ignore file was among it, which may have covered more.
func (f *folder) removeStrays(root *os.Root, found *survey, spare func(sighting) bool) (uncovered bool, err error) {
	strays := slices.Clone(found.written)
	for p := range found.odd {
		strays = append(strays, sighting{path: p})
	}
	for _, s := range strays {
		if f.files.find(s.path) != nil || len(f.files.under(s.path)) > 0 || spare(s) || !throughFolders(root, s.path) {
			continue
		}
		if err := removeAll(root, s.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
		removeEmptyParents(root, s.path)
		uncovered = uncovered || isIgnoreFile(s.path)
	}
	return uncovered, nil
}
