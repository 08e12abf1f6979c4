package seal

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/seal/inline"
	"github.com/rondo/rondo/internal/seal/manifest"
)

// WithoutChange returns the code of the seal's originals with the tests of a commit,
// to see which of them fail without its change. It is the originals' commit if no
// test differs, and else a child of that one which no ref keeps.
func WithoutChange(ctx context.Context, repo git.Repo, commit string, seal loop.Seal, checks Checks) (string, error) {
	w, err := readWork(ctx, repo, commit, seal, checks)
	if err != nil {
		return "", err
	}
	isTest, err := w.selectedBy(ctx, append(testPatterns(), "conftest.py"))
	if err != nil {
		return "", err
	}
	registering, err := w.registerTests(ctx, isTest)
	if err != nil {
		return "", err
	}
	tests := edits{}
	tests.add(w.after(w.where(func(file string) bool { return isTest[file] })))
	tests.add(w.after(registering))
	for file, c := range w.changes {
		var takeTests manifest.Restorer
		switch {
		case tests.has(file) || !c.Old.Regular() || !c.New.Regular():
			continue
		case path.Ext(file) == ".rs":
			takeTests = inline.RustItems
		case path.Base(file) == "Cargo.toml":
			takeTests = manifest.CargoTests
		default:
			continue
		}
		// The sides are swapped: the new tests go into the old code.
		entry, err := restorePart(ctx, repo, c.New, c.Old, takeTests)
		if err != nil {
			return "", err
		}
		if entry != c.Old {
			tests[file] = entry
		}
	}
	return tests.commitOn(ctx, repo, seal.Originals, "Add the tests without the change")
}

// registerTests returns the changed scripts and build files that the checks run through, and that name a new test.
func (w *work) registerTests(ctx context.Context, isTest map[string]bool) (files []string, err error) {
	newTests := w.where(func(file string) bool { return isTest[file] && w.isNew(file) })
	if len(newTests) == 0 {
		return nil, nil
	}
	others := w.where(func(file string) bool { return !isTest[file] })
	used, err := w.usedByEachCheck(ctx, others)
	if err != nil {
		return nil, err
	}
	others = slices.DeleteFunc(others, func(file string) bool {
		return path.Base(file) != "package.json" && !slices.ContainsFunc(used, func(byCheck map[string]bool) bool { return byCheck[file] })
	})
	before := map[string]fileNames{}
	if err := readTexts(ctx, w.repo, w.before(others), func(file, text string) { before[file] = namesIn(text) }); err != nil {
		return nil, err
	}
	err = readTexts(ctx, w.repo, w.after(others), func(file, text string) {
		gained := namesIn(text)
		maps.DeleteFunc(gained, func(name string, _ bool) bool { return before[file][name] })
		if slices.ContainsFunc(newTests, gained.include) {
			files = append(files, file)
		}
	})
	return files, err
}
