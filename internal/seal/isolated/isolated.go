// Package isolated reads an edit to a test file, and says whether it can matter to
// the tests in other files. Go and Python run many test files in one process,
// where one can change what the others see.
//
// It looks for the usual ways to do that. An edit that it cannot read is not isolated.
package isolated

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/results"
)

var javaScript = strings.Fields(".js .jsx .cjs .mjs .ts .tsx .cts .mts")

var (
	// Doctests and linting plugins report tests for any Python file, even conftest.py, which others use without naming it.
	pythonTests = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^test.*\.py$|_tests?\.py$`) })
	// A module that exports something can be loaded without its name, as a folder's index or from a listing.
	exports = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*(export\s|(module\.)?exports\b)`) })
)

// Place returns the ID.File under which a runner would report the tests of a file, or "" if it is no test file that this package can read.
func Place(file string) string {
	switch {
	case strings.HasSuffix(file, "_test.go"):
		return path.Dir(file)
	case pythonTests().MatchString(path.Base(file)), slices.Contains(javaScript, path.Ext(file)):
		return file
	}
	return ""
}

// Affected returns the tests whose results an edit to a file that has a Place can change, or nil if that could be any of them.
// The text of a file that is new or removed is empty.
func Affected(file, original, edited string) []results.ID {
	switch path.Ext(file) {
	case ".go":
		return goTests(path.Dir(file), original, edited)
	case ".py":
		if !pythonIsolated(original, edited) {
			return nil
		}
	default:
		if exports().MatchString(original) || exports().MatchString(edited) {
			return nil
		}
	}
	// Of JavaScript's runners, only those that give each file a world of its own ever run a part.
	return []results.ID{{File: file}}
}

// differing returns the items that are in one list more often than in the other.
func differing(a, b []string) (items []string) {
	surplus := map[string]int{}
	for _, item := range a {
		surplus[item]++
	}
	for _, item := range b {
		surplus[item]--
	}
	return slices.DeleteFunc(slices.Concat(a, b), func(item string) bool { return surplus[item] == 0 })
}
