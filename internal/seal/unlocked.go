package seal

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/text"
)

// UnlockedTests knows the changed files that the person has unlocked. Only their
// originals are read, so nothing that the builder writes can widen what is excused.
type UnlockedTests struct {
	files []string
	// words holds the words in the path and the original text of each file that had one.
	words map[string]map[string]bool
}

// Unlocked finds the files that a commit has changed and that a seal unlocks.
func Unlocked(ctx context.Context, repo git.Repo, commit string, seal loop.Seal) (UnlockedTests, error) {
	w, err := readWork(ctx, repo, commit, seal, Checks{})
	if err != nil {
		return UnlockedTests{}, err
	}
	sealed, err := matching(ctx, notUnlocked(seal), w.paths)
	if err != nil {
		return UnlockedTests{}, err
	}
	u := UnlockedTests{files: w.where(func(file string) bool { return !sealed[file] }), words: map[string]map[string]bool{}}
	err = readTexts(ctx, repo, w.before(u.files), func(file, text string) { u.words[file] = set(words(file + " " + text)) })
	return u, err
}

// Files lists the files, from the top of the project.
func (u UnlockedTests) Files() []string { return u.files }

// testName splits a test's name into its own and its case, as in "TestSum/zero",
// "sum::tests::zero" and "test_sum[1-2]".
var testName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:((?:Test|Example|Fuzz)\w*)/(.*)|(?:\S*::)?([^\[(]*)(?:[\[(](.*?)[\])]?)?)$`)
})

// Hold reports whether a test comes from one of the files: its runner says so, its
// name is written there, or it is a case that is named after the file or its folder.
func (u UnlockedTests) Hold(id results.ID) bool {
	parts := testName().FindStringSubmatch(id.Name)
	name, variant := words(parts[1]+parts[3]), parts[2]+parts[4]
	for file, has := range u.words {
		if file == id.File || variant != "" && isNamedAfter(path.Base(variant), file) {
			return true
		}
		if len(name) > 0 && mayDefine(file, has, id) && !slices.ContainsFunc(name, func(word string) bool { return !has[word] }) {
			return true
		}
	}
	return false
}

func isNamedAfter(variant, file string) bool {
	name := path.Base(file)
	return variant == name || variant == strings.TrimSuffix(name, path.Ext(name)) || variant == path.Base(path.Dir(file))
}

// mayDefine reports whether a file with these words fits a test's place and suite.
func mayDefine(file string, has map[string]bool, id results.ID) bool {
	switch path.Ext(file) {
	case ".go":
		return id.File == "" || id.File == path.Dir(file)
	case ".rs":
		// Cargo names the first file of the crate, and not the module's own.
		if path.Ext(id.File) == ".rs" {
			return text.Within(file, path.Dir(id.File)) || path.Dir(id.File) == "."
		}
	default:
		if suite := words(id.Suite); len(suite) > 0 && !has[suite[len(suite)-1]] {
			return false
		}
	}
	return id.File == "" || id.File == "." || text.Within(file, id.File)
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}
