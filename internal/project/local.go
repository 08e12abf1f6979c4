package project

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
)

// includeFile names, as a .gitignore would, the ignored files that every checkout of the project needs.
const includeFile = ".worktreeinclude"

// Included lists the files and folders of the checkout at root that git ignores and its
// .worktreeinclude names. Links are left out, since one could lead to a file that no agent may read.
func Included(ctx context.Context, root string) ([]string, error) {
	if info, err := os.Stat(filepath.Join(root, includeFile)); err != nil || !info.Mode().IsRegular() {
		return nil, nil //nolint:nilerr // Most projects have none.
	}
	repo := git.Repo{WorkTree: root}
	named, err := repo.List(ctx, "ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-from="+includeFile)
	if err == nil {
		named, err = ignoredOf(ctx, repo, named)
	}
	if err != nil {
		return nil, err
	}
	var included []string
	for _, name := range named {
		info, err := os.Lstat(filepath.Join(root, name))
		// Git lists a folder just before what it holds.
		covered := len(included) > 0 && strings.HasPrefix(name, included[len(included)-1]+"/")
		if err == nil && !covered && (info.IsDir() || info.Mode().IsRegular()) {
			included = append(included, name)
		}
	}
	return included, nil
}

// ignoredOf returns those of the paths that git ignores. They need not exist.
func ignoredOf(ctx context.Context, repo git.Repo, paths []string) (ignored []string, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	out, err := repo.Feed(ctx, strings.NewReader("./"+strings.Join(paths, "\x00./")), "check-ignore", "-z", "--stdin")
	if err != nil && git.ExitCode(err) != 1 {
		return nil, err
	}
	for name := range strings.FieldsFuncSeq(string(out), func(r rune) bool { return r == 0 }) {
		ignored = append(ignored, path.Clean(name))
	}
	return ignored, nil
}

// realName returns a path of the checkout at root with no link among its folders,
// as when .claude leads to .agents. It fails if one leads out of the checkout.
func realName(root, name string) (string, bool) {
	if !home.Exists(filepath.Join(root, path.Dir(name))) {
		return name, true
	}
	realRoot, _ := filepath.EvalSymlinks(root)
	dir, _ := filepath.EvalSymlinks(filepath.Join(root, path.Dir(name)))
	inside, err := filepath.Rel(realRoot, dir)
	return path.Join(inside, path.Base(name)), err == nil && filepath.IsLocal(inside)
}

// Untracked lists the files at or beneath the given paths of the checkout at root that
// neither its index nor the commit has. They are an agent's settings, which people often
// keep elsewhere behind a link, so a link counts if it leads to more of the same.
func Untracked(ctx context.Context, root, commit string, paths []string) ([]string, error) {
	var files []string
	for _, name := range paths {
		files = append(files, settingsAt(root, name)...)
	}
	slices.Sort(files)
	files = slices.DeleteFunc(slices.Compact(files), func(name string) bool { return strings.Contains(name, "\n") })
	if len(files) == 0 {
		return nil, nil
	}
	return untrackedOf(ctx, git.Repo{WorkTree: root}, commit, files)
}

// untrackedOf also leaves out a file that has a tracked file or link where one of its folders should be.
func untrackedOf(ctx context.Context, repo git.Repo, commit string, files []string) ([]string, error) {
	var asked, queries []string
	for _, name := range files {
		for ; name != "."; name = path.Dir(name) {
			asked, queries = append(asked, name, name), append(queries, commit+":"+name, ":0:"+name)
		}
	}
	out, err := repo.Feed(ctx, strings.NewReader(strings.Join(queries, "\n")), "cat-file", "--batch-check=%(objecttype)")
	if err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for i, kind := range strings.Split(strings.TrimSuffix(string(out), "\n"), "\n") {
		taken[asked[i]] = taken[asked[i]] || kind == "blob"
	}
	return slices.DeleteFunc(files, func(name string) bool {
		for name != "." && !taken[name] {
			name = path.Dir(name)
		}
		return name != "."
	}), nil
}

func settingsAt(root, name string) (files []string) {
	if !home.Exists(filepath.Join(root, name)) {
		return nil
	}
	if inside, ok := realName(root, name); ok {
		name = inside
	}
	top := filepath.Join(root, name)
	_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "node_modules" && entry.IsDir() {
			return fs.SkipDir
		}
		if err == nil && (entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink && leadsToSettings(file, file == top)) {
			files = append(files, name+file[len(top):])
		}
		return nil
	})
	return files
}

// leadsToSettings keeps a link that a sandboxed chat left in the checkout from having Rondo copy a secret.
func leadsToSettings(link string, knownName bool) bool {
	target, err := filepath.EvalSymlinks(link)
	sameName := knownName && filepath.Base(target) == filepath.Base(link)
	return err == nil && (sameName || filepath.Ext(target) == ".md" || home.Exists(filepath.Join(target, "SKILL.md")))
}
