package workspace

import (
	"iter"
	"slices"
	"strings"
)

// pathSet is a sorted list of paths.
type pathSet []string

func newPathSet(paths []string) pathSet { return slices.Sorted(slices.Values(paths)) }

func (s pathSet) has(path string) bool {
	_, found := slices.BinarySearch(s, path)
	return found
}

// hasBelow reports whether the set has a path inside a folder.
func (s pathSet) hasBelow(dir string) bool {
	i, _ := slices.BinarySearch(s, dir+"/")
	return i < len(s) && strings.HasPrefix(s[i], dir+"/")
}

// covers reports whether the set has a path or a folder above it.
func (s pathSet) covers(path string) bool {
	for dir := range pathAndParents(path) {
		if s.has(dir) {
			return true
		}
	}
	return false
}

// overlaps reports whether a file at path could not exist beside all the files of the set.
func (s pathSet) overlaps(path string) bool { return s.covers(path) || s.hasBelow(path) }

// lowered returns the set in lower case.
func (s pathSet) lowered() pathSet {
	lower := make(pathSet, len(s))
	for i, path := range s {
		lower[i] = strings.ToLower(path)
	}
	slices.Sort(lower)
	return lower
}

// pathAndParents yields a path and then each folder above it, except the root.
func pathAndParents(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := len(path); end > 0 && yield(path[:end]); {
			end = strings.LastIndexByte(path[:end], '/')
		}
	}
}
