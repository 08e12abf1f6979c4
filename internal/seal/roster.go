package seal

import (
	"context"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// EditedTests knows the test files that a commit has changed, by their originals.
// Nothing that the builder wrote is read, so it cannot widen what is excused.
type EditedTests struct {
	// words holds the words of each file's text and path.
	words []map[string]bool
	names map[string]bool
}

// Edited reads the originals of the files that a commit has changed, and that
// are unlocked or among touched.
func Edited(ctx context.Context, repo git.Repo, commit string, seal loop.Seal, touched []string) (EditedTests, error) {
	edited := EditedTests{names: map[string]bool{}}
	changes, err := repo.Changes(ctx, seal.Originals, commit)
	if err != nil {
		return edited, err
	}
	files := slices.DeleteFunc(git.OldSides(changes), func(e git.Entry) bool { return !e.Regular() })
	bound, err := git.Match(ctx, notUnlocked(seal), git.Paths(files))
	if err != nil {
		return edited, err
	}
	isBound, isTouched := set(bound), set(touched)
	if files = slices.DeleteFunc(files, func(e git.Entry) bool { return isBound[e.Path] && !isTouched[e.Path] }); len(files) == 0 {
		return edited, nil
	}
	return edited, repo.ReadBlobs(ctx, files, func(e git.Entry, blob io.Reader) error {
		content, err := io.ReadAll(io.LimitReader(blob, maxText))
		edited.words = append(edited.words, set(words(e.Path+" "+string(content))))
		for _, name := range []string{path.Base(e.Path), path.Base(path.Dir(e.Path))} {
			edited.names[name], edited.names[strings.TrimSuffix(name, path.Ext(name))] = true, true
		}
		return err
	})
}

// A report names a test by its place, its own name and its case, as in
// "example.com/m.TestSum/zero" and "tests.test_sum.test_zero[1-2]".
var testName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[^ \[]*?\.((?:Test|Example|Fuzz)\w*)(?:/(.*))?|(?:[^ \[(]*[.:])?([^\[(]*)(?:[\[(](.*?)[\])]?)?)$`)
})

// Hold reports whether a test comes from one of the files: its name is written
// there, or it is a case that is named after the file or its folder.
func (e EditedTests) Hold(test string) bool {
	parts := testName().FindStringSubmatch(test)
	if parts == nil {
		return false
	}
	name, variant := words(parts[1]+parts[3]), parts[2]+parts[4]
	return variant != "" && e.names[path.Base(variant)] || len(name) > 0 && slices.ContainsFunc(e.words, func(has map[string]bool) bool {
		return !slices.ContainsFunc(name, func(word string) bool { return !has[word] })
	})
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}
