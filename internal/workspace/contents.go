package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
)

// contents is what a folder holds for a commit: its visible files, and those of its submodules.
// These are plain files with no repository, so patterns can hide them too, and git
// never looks into a repository that an agent has put in a submodule's place.
type contents struct {
	// of is the project's commit.
	of      string
	visible filtered
	// commit and tree hold all the files, and no submodule.
	commit, tree string
	// submodules holds the commit's own, and hiddenInside the files in them that are hidden.
	submodules   []git.Entry
	hiddenInside pathSet
}

func (f *folder) contentsOf(ctx context.Context, commit string) (contents, error) {
	if f.contents.of == commit {
		return f.contents, nil
	}
	visible, err := f.view.filter(ctx, commit)
	if err != nil {
		return contents{}, err
	}
	c := contents{of: commit, visible: visible, commit: visible.commit, tree: visible.tree}
	c.submodules, err = f.submodulesOf(ctx, visible.tree)
	if err == nil && len(c.submodules) > 0 {
		err = f.addSubmoduleFiles(ctx, &c)
	}
	if err == nil {
		f.contents = c
	}
	return c, err
}

// submodulesOf starts from the last answer, since a comparison reads only the folders that differ.
func (f *folder) submodulesOf(ctx context.Context, tree string) ([]git.Entry, error) {
	last := f.contents
	if last.of != "" {
		changes, err := f.compare(ctx, last.visible.tree, tree)
		if err != nil || !slices.ContainsFunc(changes, git.Change.OfSubmodule) {
			return last.submodules, err
		}
	}
	return f.private.repo.Submodules(ctx, tree)
}

// comparison is what differs between two trees.
type comparison struct {
	from, to string
	changes  []git.Change
}

// compare keeps its last answer, since a reset asks about the same trees as submodulesOf.
func (f *folder) compare(ctx context.Context, from, to string) ([]git.Change, error) {
	if from == to {
		return nil, nil
	}
	if f.compared.from != from || f.compared.to != to {
		changes, err := f.private.objects().Changes(ctx, from, to)
		if err != nil {
			return nil, err
		}
		f.compared = comparison{from: from, to: to, changes: changes}
	}
	return f.compared.changes, nil
}

func (f *folder) addSubmoduleFiles(ctx context.Context, c *contents) error {
	var files []git.Entry
	for _, sub := range c.submodules {
		inside, err := f.submoduleFiles(ctx, sub)
		if err != nil {
			return err
		}
		files = append(files, inside...)
	}
	hidden, err := git.Match(ctx, f.view.patterns, git.Paths(files))
	if err != nil {
		return err
	}
	c.hiddenInside = newPathSet(hidden)
	files = slices.DeleteFunc(files, func(e git.Entry) bool { return c.hiddenInside.has(e.Path) })
	made, err := f.private.objects().WriteCommits(ctx, "", git.Draft{
		Tree:    c.visible.tree,
		Changes: append(removals(git.Paths(c.submodules)), files...),
	})
	if err != nil {
		return err
	}
	c.commit = made[0].ID
	c.tree = made[0].Tree
	return nil
}

// submoduleFiles lists the files of a submodule and of those inside it, from the project's
// own copies. One that the project has not checked out stays empty, as it is there.
func (f *folder) submoduleFiles(ctx context.Context, sub git.Entry) ([]git.Entry, error) {
	dotGit := filepath.Join(f.src.root, sub.Path, ".git")
	for _, dir := range []string{dotGit, filepath.Join(f.src.repo.GitDir, "modules"), filepath.Join(f.src.common, "modules")} {
		f.private.findStores(dir)
	}
	entries, err := f.private.objects().Entries(ctx, sub.ID)
	if git.ExitCode(err) > 0 {
		if home.Exists(dotGit) {
			return nil, fmt.Errorf("the project's copy of the submodule %s lacks commit %.12s: run git fetch in it", sub.Path, sub.ID)
		}
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var files []git.Entry
	for _, e := range entries {
		if !isPlainPath(e.Path) {
			return nil, fmt.Errorf("the submodule %s holds %q, which is not safe to check out", sub.Path, e.Path)
		}
		e.Path = sub.Path + "/" + e.Path
		if e.Mode != git.ModeSubmodule {
			files = append(files, e)
			continue
		}
		nested, err := f.submoduleFiles(ctx, e)
		if err != nil {
			return nil, err
		}
		files = append(files, nested...)
	}
	return files, nil
}

// findStores adds the object stores of the git directories in and below dir.
func (p *private) findStores(dir string) {
	if info, err := os.Stat(filepath.Join(dir, "HEAD")); err == nil && !info.IsDir() {
		if store := filepath.Join(dir, "objects"); !slices.Contains(p.submoduleStores, store) {
			p.submoduleStores = append(p.submoduleStores, store)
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
