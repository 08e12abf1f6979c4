package seal

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/seal/isolated"
)

// maxIsolated bounds the edited test files that are read. With more, little time would be saved.
const maxIsolated = 200

// Affected lists the test files that a commit has changed, each with the only tests to which that can matter.
// It leaves out a file whose change can matter to any test. Places holds each ID.File for which a runner reported a test.
func Affected(ctx context.Context, repo git.Repo, commit string, seal loop.Seal, places map[string]bool) (map[string][]results.ID, error) {
	w, err := readWork(ctx, repo, commit, seal, Checks{})
	if err != nil {
		return nil, err
	}
	files := w.where(func(file string) bool { return isolated.Place(file) != "" && places[isolated.Place(file)] })
	if len(files) == 0 || len(files) > maxIsolated {
		return nil, nil
	}
	originals, err := textsOf(ctx, repo, w.before(files))
	if err != nil {
		return nil, err
	}
	edited, err := textsOf(ctx, repo, w.after(files))
	if err != nil {
		return nil, err
	}
	imported, err := w.importedByOthers(ctx, slices.DeleteFunc(slices.Clone(files), func(file string) bool { return path.Ext(file) == ".go" }))
	if err != nil {
		return nil, err
	}
	affected := map[string][]results.ID{}
	for _, file := range files {
		before, readBefore := originals[file]
		after, readAfter := edited[file]
		tests := isolated.Affected(file, before, after)
		if tests == nil || !readBefore || !readAfter || imported[file] {
			continue
		}
		affected[file], err = w.withCallers(ctx, file, tests)
		if err != nil {
			return nil, err
		}
	}
	return affected, nil
}

// withCallers widens the single tests of a Go file to their package if another of its files names one. It may call that
// test, or start it as a process that stands in for a program.
func (w *work) withCallers(ctx context.Context, file string, tests []results.ID) ([]results.ID, error) {
	if len(tests) == 0 || tests[0].Name == "" {
		return tests, nil
	}
	dir, args := path.Dir(file), []string{"-l", "-z", "-F", "-w"}
	for _, id := range tests {
		args = append(args, "-e", id.Name)
	}
	found, err := grep(ctx, w.repo, append(args, "--max-depth=0", w.commit, "--", ":(literal)"+dir)...)
	for _, hit := range git.Split([]byte(found)) {
		if user := strings.TrimPrefix(hit, w.commit+":"); user != file && isolated.Place(user) == dir {
			return []results.ID{{File: dir}}, nil
		}
	}
	return tests, err
}

// textsOf has an empty text for an entry that is absent, and none for one that cannot be read.
func textsOf(ctx context.Context, repo git.Repo, entries []git.Entry) (map[string]string, error) {
	texts := map[string]string{}
	for _, e := range entries {
		if e.Removed() {
			texts[e.Path] = ""
		}
	}
	return texts, readTexts(ctx, repo, entries, func(file, text string) { texts[file] = text })
}

// importedByOthers returns the set of the files that another file seems to import.
func (w *work) importedByOthers(ctx context.Context, files []string) (map[string]bool, error) {
	if len(files) == 0 {
		return nil, nil
	}
	args := []string{"-z", "-F", "-w"}
	imports := map[string]*regexp.Regexp{}
	for _, file := range files {
		module := strings.TrimSuffix(path.Base(file), path.Ext(file))
		args = append(args, "-e", module)
		// The name follows a keyword, starts a line of a list, or ends a string. A comment that mentions it does none of these.
		imports[file] = regexp.MustCompile(fmt.Sprintf(
			`\b(import|from|require)\b.*\b%s\b|^\s*%[1]s\s*(,|as |\)|$)|\b%[1]s(\.[cm]?[jt]sx?)?['"]`, regexp.QuoteMeta(module)))
	}
	found, err := grep(ctx, w.repo, append(args, w.commit, "--", "*.py", "*js", "*jsx", "*ts", "*tsx")...)
	imported := map[string]bool{}
	for hit := range strings.Lines(found) {
		user, line, _ := strings.Cut(strings.TrimPrefix(hit, w.commit+":"), "\x00")
		for _, file := range files {
			imported[file] = imported[file] || user != file && imports[file].MatchString(line)
		}
	}
	return imported, err
}
