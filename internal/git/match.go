package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Match returns the paths that the gitignore patterns select, in the order
// given. Paths are relative to the root and need not exist; one that ends in a
// slash is a folder.
//
// Git does the matching, with one difference from a .gitignore file: the last
// pattern that matches a path or any folder above it decides. So "tests/" with
// "!tests/keep.go" leaves keep.go out, which git alone would not.
func Match(ctx context.Context, patterns, paths []string) ([]string, error) {
	if len(patterns) == 0 || len(paths) == 0 {
		return nil, nil
	}
	// An empty repository, so that no project's own ignore rules join in.
	dir, err := os.MkdirTemp("", "rondo-match-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	r := Repo{GitDir: filepath.Join(dir, ".git"), WorkTree: dir, Env: []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_FLUSH=0"}}
	if err := errors.Join(
		os.MkdirAll(filepath.Join(r.GitDir, "objects"), 0o700),
		os.Mkdir(filepath.Join(r.GitDir, "refs"), 0o700),
		os.WriteFile(filepath.Join(r.GitDir, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600),
	); err != nil {
		return nil, err
	}

	selected := map[string]bool{}
	for len(patterns) > 0 {
		var rules strings.Builder
		adds := !strings.HasPrefix(patterns[0], "!")
		for ; len(patterns) > 0 && adds != strings.HasPrefix(patterns[0], "!"); patterns = patterns[1:] {
			rule, negated := strings.CutPrefix(patterns[0], "!")
			if negated && strings.IndexAny(rule, "!#") == 0 {
				rule = `\` + rule
			}
			rules.WriteString(rule + "\n")
		}
		open := slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return selected[p] == adds })
		hits, err := r.ignored(ctx, rules.String(), open)
		if err != nil {
			return nil, err
		}
		for _, p := range hits {
			selected[p] = adds
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return !selected[p] }), nil
}

// ignored returns the paths that the rules of one ignore file cover.
func (r Repo) ignored(ctx context.Context, rules string, paths []string) ([]string, error) {
	file := filepath.Join(r.GitDir, "rules")
	if err := os.WriteFile(file, []byte(rules), 0o600); err != nil {
		return nil, err
	}
	return r.checkIgnore(ctx, paths, "-c", "core.excludesFile="+file)
}

// Ignored returns the paths that the work tree's ignore rules cover, tracked or not.
func (r Repo) Ignored(ctx context.Context, paths []string) ([]string, error) {
	return r.checkIgnore(ctx, paths)
}

func (r Repo) checkIgnore(ctx context.Context, paths []string, options ...string) ([]string, error) {
	hits, err := inParts(paths, func(part []string) ([]string, error) {
		// The "./" keeps a name that starts with a colon from being read as pathspec magic.
		stdin := strings.NewReader("./" + strings.Join(part, "\x00./") + "\x00")
		out, err := r.Feed(ctx, stdin, slices.Concat(options, []string{"check-ignore", "--no-index", "-z", "--stdin"})...)
		if err != nil && ExitCode(err) != 1 {
			return nil, err
		}
		return Split(out), nil
	})
	for i, hit := range hits {
		hits[i] = strings.TrimPrefix(hit, "./")
	}
	return hits, err
}

// MatchEntries is Match for the entries of a tree. A submodule counts as a folder.
func MatchEntries(ctx context.Context, patterns []string, entries []Entry) ([]Entry, error) {
	paths := make([]string, len(entries))
	for i, e := range entries {
		paths[i] = e.MatchPath()
	}
	hits, err := Match(ctx, patterns, paths)
	var matched []Entry
	for i, p := range paths {
		if len(matched) < len(hits) && p == hits[len(matched)] {
			matched = append(matched, entries[i])
		}
	}
	return matched, err
}

// MatchCommit returns the entries of a commit or tree that the patterns select.
func (r Repo) MatchCommit(ctx context.Context, commit string, patterns []string) ([]Entry, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	entries, err := r.Entries(ctx, commit)
	if err != nil {
		return nil, err
	}
	return MatchEntries(ctx, patterns, entries)
}
