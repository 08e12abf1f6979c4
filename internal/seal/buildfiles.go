package seal

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/seal/command"
)

// keptBuildFiles returns the build files in undo whose edits may stay. An edit to one
// can take tests out of the build, which is noticed only where the tests are counted.
func (w *work) keptBuildFiles(ctx context.Context, undo edits) ([]string, error) {
	undone := w.where(func(file string) bool { return undo.has(file) && !isLink(w.changes[file].New) })
	files, err := git.Match(ctx, buildFilePatterns(), undone)
	if err != nil || len(files) == 0 || len(w.checks.List) == 0 {
		return nil, err
	}
	byPerson, err := matching(ctx, lockedByPerson(w.seal), files)
	if err != nil {
		return nil, err
	}
	hidden, err := matching(ctx, w.seal.Hidden, files)
	if err != nil {
		return nil, err
	}
	used, err := w.usedByEachCheck(ctx, files)
	if err != nil {
		return nil, err
	}
	rewritten, err := w.withRewrittenRecipes(ctx, files)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(files, func(file string) bool {
		// If no check is seen to use it, any may, by way of a setup step or a script that cannot be followed.
		seen := slices.ContainsFunc(used, func(byCheck map[string]bool) bool { return byCheck[file] })
		for i, check := range w.checks.List {
			if !check.Counted && (used[i][file] || !seen) {
				return true
			}
		}
		return byPerson[file] || hidden[file] || rewritten[file]
	}), nil
}

// withRewrittenRecipes returns the makefiles in which a command was changed or removed.
// That command may be a linter or a test script, which no count of tests would miss.
func (w *work) withRewrittenRecipes(ctx context.Context, files []string) (map[string]bool, error) {
	makefiles, err := git.Match(ctx, makefilePatterns(), files)
	if err != nil {
		return nil, err
	}
	kept := map[string]map[string]bool{}
	err = readTexts(ctx, w.repo, w.after(makefiles), func(file, text string) { kept[file] = set(recipeLines(text)) })
	if err != nil {
		return nil, err
	}
	rewritten := map[string]bool{}
	err = readTexts(ctx, w.repo, w.before(makefiles), func(file, text string) {
		rewritten[file] = slices.ContainsFunc(recipeLines(text), func(line string) bool { return !kept[file][line] })
	})
	return rewritten, err
}

func recipeLines(makefile string) []string {
	return slices.DeleteFunc(strings.Split(makefile, "\n"), func(line string) bool { return !strings.HasPrefix(line, "\t") })
}

// usedByEachCheck returns, for each check, those of the files that it runs through.
func (w *work) usedByEachCheck(ctx context.Context, files []string) (used []map[string]bool, err error) {
	tree, err := command.ReadTree(ctx, w.repo, w.seal.Originals)
	if err != nil {
		return nil, err
	}
	for _, check := range w.checks.List {
		usage, err := command.Follow(ctx, tree, w.checks.Folder, command.Line{Run: check.Run})
		if err != nil {
			return nil, err
		}
		byCheck, err := matching(ctx, runsThrough(usage), files)
		if err != nil {
			return nil, err
		}
		used = append(used, byCheck)
	}
	return used, nil
}

// neededByBuild returns those of the new tests that the build files name, with the
// new code that these name in turn. A test can put its data's names together as it
// runs, so all new data goes with it.
func (w *work) neededByBuild(ctx context.Context, buildFiles, newTests []string) (needed []string, err error) {
	names := fileNames{}
	rest := slices.Clone(newTests)
	for unread := buildFiles; len(unread) > 0 && len(rest) > 0; {
		err := readTexts(ctx, w.repo, w.after(unread), func(_, text string) { maps.Copy(names, namesIn(text)) })
		if err != nil {
			return nil, err
		}
		unread = slices.DeleteFunc(slices.Clone(rest), func(file string) bool { return !names.include(file) })
		rest = slices.DeleteFunc(rest, names.include)
		needed = append(needed, unread...)
	}
	if len(needed) > 0 {
		needed = append(needed, slices.DeleteFunc(rest, isSource)...)
	}
	return needed, nil
}

// fileNames holds the words of a text that could be a file's name without its extension.
type fileNames map[string]bool

func namesIn(text string) fileNames {
	return set(strings.FieldsFunc(text, func(c rune) bool { return c != '_' && c != '-' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }))
}

// include reports whether a file is named. A build file often gives only the stem, or
// the part of it after "test_", and adds the rest in a loop.
func (names fileNames) include(file string) bool {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return names[stem] || names[strings.TrimSuffix(strings.TrimPrefix(stem, "test_"), "_test")]
}
