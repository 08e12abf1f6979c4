package seal

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/seal/command"
	"github.com/rondo/rondo/internal/seal/manifest"
)

// runsFirst matches Go that runs ahead of all the tests in its package, and Rust that can switch a module off.
var runsFirst = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(func (TestMain|init)\(|#!\[cfg\(not)`) })

// plainTests returns those of the new files that only add tests or their data, and
// have no say in how the other tests run.
func (w *work) plainTests(ctx context.Context, files []string) (plain []string, err error) {
	tests, err := matching(ctx, testPatterns(), files)
	if err != nil {
		return nil, err
	}
	data, err := matching(ctx, testDataPatterns(), files)
	if err != nil {
		return nil, err
	}
	settings, err := matching(ctx, slices.Concat(dotfilePatterns(), buildFilePatterns(), settingsPatterns()), files)
	if err != nil {
		return nil, err
	}
	var code []string
	for _, file := range files {
		name := path.Base(file)
		switch {
		case !w.changes[file].New.Regular():
		case data[file] && name != "conftest.py":
			plain = append(plain, file)
		case settings[file] || manifest.For(file) != nil:
		// A new Rust file is locked for the tests in it, wherever it lies.
		case path.Ext(file) == ".rs", tests[file] && (path.Ext(file) == ".go" || name == "__init__.py"):
			code = append(code, file)
		case tests[file]:
			plain = append(plain, file)
		}
	}
	err = readTexts(ctx, w.repo, w.after(code), func(file, text string) {
		if path.Ext(file) == ".py" && holdsPython(text) || runsFirst().MatchString(text) {
			return
		}
		plain = append(plain, file)
	})
	slices.Sort(plain)
	return plain, err
}

// inNewPackages returns the manifests, runner settings and plain tests of each Node package in a
// folder that is all new. No original lies there, and without them its workspace's tests would not start.
func (w *work) inNewPackages(ctx context.Context, undo edits, plainTests []string) (files []string, err error) {
	manifests := w.where(func(file string) bool { return strings.HasSuffix(file, "/package.json") && w.isNew(file) })
	lockedWhole, err := matching(ctx, slices.Concat(w.seal.Locked, w.seal.Hidden), manifests)
	if err != nil || len(manifests) == len(lockedWhole) {
		return nil, err
	}
	tree, err := command.ReadTree(ctx, w.repo, w.seal.Originals)
	if err != nil {
		return nil, err
	}
	isNewPackage := map[string]bool{}
	for _, file := range manifests {
		isNewPackage[path.Dir(file)] = !lockedWhole[file] && !tree.HasFolder(path.Dir(file))
	}
	isTest := set(plainTests)
	return w.where(func(file string) bool {
		configuresRunner := manifest.For(file) != nil || oneOf(strings.Split(path.Base(file), ".")[0], "jest vitest")
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			if isNewPackage[dir] {
				return undo.has(file) && (isTest[file] || configuresRunner && dir == path.Dir(file) && path.Base(file) != "go.mod")
			}
		}
		return false
	}), nil
}

// holdsPython reports whether a module has more than comments and one-line docstrings.
func holdsPython(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && line[0] != '#' && line[0] != '"'
	})
}
