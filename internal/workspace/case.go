package workspace

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/text"
)

// This file is for a disk that takes "a" and "A" for one name, as a Mac's does. On any other its functions do nothing.

// twins returns a function that lists the tracked paths which cannot be on the disk
// beside a given one: for "a", those are "A" and "A/b". Extra paths count as tracked.
func (f *folder) twins(ctx context.Context, extra ...string) (func(string) []string, error) {
	if !f.private.ignoresCase {
		return func(string) []string { return nil }, nil
	}
	tracked, err := f.trackedPaths(ctx)
	byLower := map[string][]string{}
	for _, p := range slices.Concat(tracked, extra) {
		lower := strings.ToLower(p)
		byLower[lower] = append(byLower[lower], p)
	}
	sorted := slices.Sorted(maps.Keys(byLower))
	return func(p string) (found []string) {
		lower := strings.ToLower(p)
		for name := range pathAndParents(lower) {
			found = append(found, byLower[name]...)
		}
		for i, _ := slices.BinarySearch(sorted, lower+"/"); i < len(sorted) && strings.HasPrefix(sorted[i], lower+"/"); i++ {
			found = append(found, byLower[sorted[i]]...)
		}
		// A file that took the place of a folder with the very same name is no matter of case.
		return slices.DeleteFunc(found, func(other string) bool { return text.Within(p, other) || text.Within(other, p) })
	}, err
}

// withoutDisplaced drops the files that look changed only because a twin has their place on the disk.
func (f *folder) withoutDisplaced(ctx context.Context, changed []git.Entry) ([]git.Entry, error) {
	if len(changed) == 0 {
		return nil, nil
	}
	twinsOf, err := f.twins(ctx)
	differs := newPathSet(git.Paths(changed))
	return slices.DeleteFunc(changed, func(e git.Entry) bool {
		return slices.ContainsFunc(twinsOf(e.Path), func(twin string) bool {
			return !differs.has(twin) || !strings.EqualFold(twin, e.Path) && f.isReadableFile(twin)
		})
	}), err
}

// unclearTwins returns a test of whether a change could as well be meant for a twin. Only the agent's commits can tell.
func (w *Workspace) unclearTwins(ctx context.Context, changed []git.Entry, own ownCommits) (func(string) bool, error) {
	twinsOf, err := w.twins(ctx, own.removed...)
	touched, committed := newPathSet(append(git.Paths(changed), own.removed...)), newPathSet(slices.Concat(own.added, own.removed))
	return func(p string) bool { return !committed.has(p) && slices.ContainsFunc(twinsOf(p), touched.has) }, err
}

// spellings holds the names in each folder, which goes by its path in lower case. Each name leads to its whole path.
type spellings map[string]map[string]string

func spellingsOf(files []string) spellings {
	all := spellings{}
	for _, file := range files {
		for p := range pathAndParents(file) {
			dir := strings.ToLower(path.Dir(p))
			if all[dir] == nil {
				all[dir] = map[string]string{}
			}
			if all[dir][path.Base(p)] == p {
				break
			}
			all[dir][path.Base(p)] = p
		}
	}
	return all
}

// respelled returns the tracked files and folders whose own name has another case on the disk, each with that
// name. Git does not report them. A name that the index has too, as when "Docs" and "docs" share a folder, is not another.
func (f *folder) respelled(ctx context.Context, root *os.Root) (map[string]string, error) {
	if !f.private.ignoresCase {
		return nil, nil
	}
	tracked, err := f.trackedPaths(ctx)
	found := map[string]string{}
	for dir, known := range spellingsOf(tracked) {
		unknown := map[string]string{}
		entries, _ := readDir(root, dir)
		for _, entry := range entries {
			if known[entry.Name()] == "" {
				unknown[strings.ToLower(entry.Name())] = entry.Name()
			}
		}
		for name, p := range known {
			if other, ok := unknown[strings.ToLower(name)]; ok && throughFolders(root, p) {
				found[p] = other
			}
		}
	}
	return found, err
}

// renamedByCase returns the tracked files whose path the agent has changed only in case, each with its new path.
func (w *Workspace) renamedByCase(ctx context.Context, root *os.Root, base contents) (map[string]string, error) {
	names, err := w.respelled(ctx, root)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	// A shared folder keeps the name of one twin after that one's last file is removed.
	entries, err := w.private.objects().Entries(ctx, base.tree)
	given := spellingsOf(git.Paths(entries))
	maps.DeleteFunc(names, func(p, other string) bool {
		known := given[strings.ToLower(path.Dir(p))]
		return known[other] != "" && known[path.Base(p)] != ""
	})
	renamed := map[string]string{}
	for _, file := range w.tracked {
		parts := strings.Split(file, "/")
		for p := range pathAndParents(file) {
			if name, ok := names[p]; ok {
				parts[strings.Count(p, "/")] = name
				renamed[file] = path.Join(parts...)
			}
		}
	}
	return renamed, err
}

// restoreSpelling gives files and folders the case that the index has, so that any other is the agent's doing.
// A folder keeps its old name through a checkout if an ignored file is in it.
func (f *folder) restoreSpelling(ctx context.Context) error {
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	names, err := f.respelled(ctx, root)
	for p, name := range names {
		// A rename straight to another case does nothing on some disks.
		between := p + ".rondo-renamed"
		if err := root.Rename(path.Join(path.Dir(p), name), between); err != nil {
			return err
		}
		if err := root.Rename(between, p); err != nil {
			return err
		}
	}
	return err
}
