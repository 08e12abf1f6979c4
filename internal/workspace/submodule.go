package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/git"
)

// withSubmodules adds to changes those of the files inside submodules. They are
// laid out as plain files with no repository, so patterns can hide them too.
func (f *folder) withSubmodules(ctx context.Context, have listing, changes []file) ([]file, error) {
	inside := map[string]file{}
	for _, c := range changes {
		if was := have.find(c.Path); was != nil && was.Mode == git.ModeSubmodule {
			for _, e := range have.under(c.Path) {
				inside[e.Path] = fileOf(git.Removal(e.Path))
			}
		}
		if c.Mode != git.ModeSubmodule {
			continue
		}
		entries, err := f.submoduleEntries(ctx, c.Entry)
		if err != nil {
			return nil, err
		}
		if entries, _, err = f.view.split(ctx, entries); err != nil {
			return nil, err
		}
		for _, e := range entries {
			inside[e.Path] = file{IndexEntry: git.IndexEntry{Entry: e}, inSubmodule: true}
		}
	}
	if len(inside) > 0 {
		for _, c := range changes {
			// A file that moves into a submodule at the same path stays.
			if _, ok := inside[c.Path]; !ok || !c.Removed() {
				inside[c.Path] = c
			}
		}
		changes = slices.Collect(maps.Values(inside))
	}
	return changes, nil
}

// submoduleEntries lists a submodule and those inside it, from the project's own
// copies. One that the project has not checked out stays empty, as it is there.
func (f *folder) submoduleEntries(ctx context.Context, sub git.Entry) ([]git.Entry, error) {
	dotGit := filepath.Join(f.src.root, sub.Path, ".git")
	for _, dir := range []string{dotGit, filepath.Join(f.src.repo.GitDir, "modules"), filepath.Join(f.src.common, "modules")} {
		f.private.findStores(dir)
	}
	entries, err := f.private.allObjects().Entries(ctx, sub.ID)
	if git.ExitCode(err) > 0 {
		if _, statErr := os.Stat(dotGit); statErr == nil {
			return nil, fmt.Errorf("the project's copy of the submodule %s lacks commit %.12s: run git fetch in it", sub.Path, sub.ID)
		}
		err = nil
	}
	all := make([]git.Entry, 0, len(entries))
	for i := 0; i < len(entries) && err == nil; i++ {
		e := entries[i]
		if !git.SafePath(e.Path) {
			return nil, fmt.Errorf("the submodule %s holds %q, which is not safe to check out", sub.Path, e.Path)
		}
		e.Path = sub.Path + "/" + e.Path
		if all = append(all, e); e.Mode == git.ModeSubmodule {
			var nested []git.Entry
			nested, err = f.submoduleEntries(ctx, e)
			all = append(all, nested...)
		}
	}
	return all, err
}

// findStores adds the object stores of the git directories in and below dir.
func (p *private) findStores(dir string) {
	if info, err := os.Stat(filepath.Join(dir, "HEAD")); err == nil && !info.IsDir() {
		if store := filepath.Join(dir, "objects"); !slices.Contains(p.submodules, store) {
			p.submodules = append(p.submodules, store)
		}
		dir = filepath.Join(dir, "modules")
	}
	children, _ := os.ReadDir(dir)
	for _, child := range children {
		if child.IsDir() {
			p.findStores(filepath.Join(dir, child.Name()))
		}
	}
}
