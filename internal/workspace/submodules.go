package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/text"
)

const gitmodules = ".gitmodules"

// separated is an agent's changes, split by whether a commit of the project can hold them.
type separated struct {
	kept []git.Entry
	// withheld holds the submodules in which something changed, or the files that took their place.
	withheld []string
	// refused says that the change to .gitmodules is withheld too.
	refused bool
}

// separateSubmodules withholds the changes inside submodules. A submodule is removed or moved
// only together with its entry in .gitmodules, and that entry changes only together with it.
func (w *Workspace) separateSubmodules(ctx context.Context, root *os.Root, base contents, changes []git.Change) (separated, error) {
	var s separated
	folders := git.Paths(base.submodules)
	if i := slices.IndexFunc(changes, func(c git.Change) bool { return c.New.Path == gitmodules }); i >= 0 {
		plan, err := w.planSubmodules(ctx, root, base, changes[i])
		if err != nil {
			return s, err
		}
		folders = append(folders, plan.arrived...)
		s.refused = !plan.whole
		if plan.whole {
			s.kept = plan.links
			folders = slices.DeleteFunc(folders, func(p string) bool { return slices.Contains(plan.links, git.Removal(p)) })
		}
	}
	withheld := map[string]bool{}
	for _, e := range git.NewSides(changes) {
		inside := slices.IndexFunc(folders, func(dir string) bool { return text.Within(e.Path, dir) })
		above := !e.Removed() && slices.ContainsFunc(folders, func(dir string) bool { return text.Within(dir, e.Path) })
		switch {
		case inside >= 0:
			withheld[folders[inside]] = true
		case above || e.Path == gitmodules && s.refused:
			withheld[e.Path] = true
		default:
			s.kept = append(s.kept, e)
		}
	}
	s.withheld = slices.Sorted(maps.Keys(withheld))
	return s, nil
}

// submodulePlan is what a change to .gitmodules asks for.
type submodulePlan struct {
	// links holds the changes that remove submodules or put them at their new paths.
	links []git.Entry
	// arrived holds the new folders that the file names.
	arrived []string
	// whole says that the folder's files agree with all of it.
	whole bool
}

func (w *Workspace) planSubmodules(ctx context.Context, root *os.Root, base contents, change git.Change) (submodulePlan, error) {
	before, _, err := w.submodulePaths(ctx, change.Old)
	if err != nil {
		return submodulePlan{}, err
	}
	after, valid, err := w.submodulePaths(ctx, change.New)
	if err != nil {
		return submodulePlan{}, err
	}
	files, err := w.private.objects().Entries(ctx, base.visible.tree)
	if err != nil {
		return submodulePlan{}, err
	}
	existing := newPathSet(git.Paths(files))
	replacesHidden := base.visible.replacesHidden()
	named := slices.Collect(maps.Values(after))
	plan := submodulePlan{whole: valid}

	// gone holds the submodules that the file no longer names, by their paths.
	gone := map[string]git.Entry{}
	for _, p := range before {
		if slices.Contains(named, p) {
			continue
		}
		i := slices.IndexFunc(base.submodules, func(e git.Entry) bool { return e.Path == p })
		if i >= 0 {
			gone[p] = base.submodules[i]
			plan.links = append(plan.links, git.Removal(p))
		}
		if base.visible.hidden.has(p) || i >= 0 && (w.tracked.hasBelow(p) || base.hiddenInside.hasBelow(p)) {
			plan.whole = false
		}
	}
	for name, p := range after {
		if before[name] == p || slices.Contains(git.Paths(base.submodules), p) {
			continue
		}
		free := isPlainPath(p) && !existing.overlaps(p) && !replacesHidden(p)
		if free {
			plan.arrived = append(plan.arrived, p)
		}
		link, moved := gone[before[name]]
		link.Path = p
		plan.links = append(plan.links, link)
		if !moved || !free || !throughFolders(root, p+"/file") {
			plan.whole = false
		}
	}
	return plan, nil
}

// submodulePaths returns the paths in a .gitmodules by the submodules' names, and whether git could read it.
func (w *Workspace) submodulePaths(ctx context.Context, file git.Entry) (paths map[string]string, valid bool, err error) {
	paths = map[string]string{}
	if file.Removed() {
		return paths, true, nil
	}
	settings, err := w.private.repo.List(ctx, "config", "-z", "--no-includes", "--blob", file.ID, "--list")
	if git.ExitCode(err) > 0 {
		return paths, false, nil
	}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "\n")
		if name, ok := strings.CutSuffix(key, ".path"); ok && strings.HasPrefix(name, "submodule.") {
			paths[name] = value
		}
	}
	return paths, true, err
}

// keepPatches writes what was withheld from a commit as patches in dir, and adds them to left.
// They apply with "git apply" at the root of a checkout of that commit.
func (w *Workspace) keepPatches(ctx context.Context, commit string, s separated, left leftOut, dir string) error {
	if len(s.withheld) == 0 {
		return nil
	}
	saved, err := w.contentsOf(ctx, commit)
	if err != nil {
		return err
	}
	written, err := w.treeOfIndex(ctx)
	if err != nil {
		return err
	}
	keep := func(name string, why reason, paths ...string) error {
		args := []string{"--literal-pathspecs", "diff-tree", "--patch", "--binary", "--find-renames", saved.tree, written, "--"}
		patch, err := w.private.files().Feed(ctx, nil, append(args, paths...)...)
		if err != nil || len(patch) == 0 {
			return err
		}
		// Each build starts from the unchanged submodule, so its patch must not replace an earlier one.
		sum := sha256.Sum256(patch)
		file := filepath.Join(dir, fmt.Sprintf("submodule-%x.patch", sum[:4]))
		left[name] = omission{reason: why, patch: file}
		return home.Save(file, patch)
	}
	if s.refused {
		return keep(gitmodules, submoduleList, s.withheld...)
	}
	for _, p := range s.withheld {
		if err := keep(p, insideSubmodule, p); err != nil {
			return err
		}
	}
	return nil
}
