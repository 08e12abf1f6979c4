// Package inline puts back the tests that lie among code or prose: Rust's test
// items and doc tests, Python's doctests, and the examples in a page.
//
// Each function takes a file's original and edited text, and returns the edited
// one with the original tests. It reports false if it cannot read the edited text.
package inline

import "slices"

// outcome is in rising order of how much has to be undone.
type outcome int

const (
	unchanged outcome = iota
	restored
	unreadable
)

// Rust puts back a source file's test items and doc tests, and takes out added test items.
func Rust(original, edited []byte) ([]byte, bool) { return apply(restoreRust, original, edited) }

// RustItems is Rust without the doc tests.
func RustItems(original, edited []byte) ([]byte, bool) {
	text, result := restoreRustItems(string(original), string(edited), 0)
	return []byte(text), result != unreadable
}

// Python puts back a module's doctests.
func Python(original, edited []byte) ([]byte, bool) { return apply(restorePython, original, edited) }

// Page says which examples of a page of documentation are run as tests.
type Page struct{ Python, Rust bool }

// Restore puts back the page's examples.
func (p Page) Restore(original, edited []byte) ([]byte, bool) {
	return apply(p.restore, original, edited)
}

func apply(restore func(original, edited []byte) ([]byte, outcome), original, edited []byte) ([]byte, bool) {
	text, result := restore(original, edited)
	if result == unchanged {
		return edited, true
	}
	return text, result != unreadable
}

// restore puts the whole original first, since an example can depend on all that
// come before it. The edited page follows, in case a check reads it.
func (p Page) restore(original, edited []byte) ([]byte, outcome) {
	if (!p.Python || keepsExamples(string(original), string(edited))) && (!p.Rust || keepsBlocks(original, edited)) {
		return nil, unchanged
	}
	return slices.Concat(original, []byte("\n"), edited), restored
}

// keepsBlocks reports whether an edit has left all of a page's Rust, in any order.
func keepsBlocks(original, edited []byte) bool {
	kept := map[string]bool{}
	for _, block := range rustBlocks(edited) {
		kept[block] = true
	}
	return !slices.ContainsFunc(rustBlocks(original), func(block string) bool { return !kept[block] })
}
