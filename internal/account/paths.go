package account

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/text"
)

// paths spells out places as the table writes them.
func (p Person) paths(places []string) (paths []string) {
	for _, place := range places {
		first, rest, below := strings.Cut(strings.ReplaceAll(place, "$UID", strconv.Itoa(p.UID)), "/")
		name, variable := strings.CutPrefix(first, "$")
		switch value := getenv(p.Env, name); {
		case first == "~":
			paths = append(paths, path.Join(getenv(p.Env, "HOME"), rest))
		case variable && value == "" && usualValues[name] != "":
			paths = append(paths, p.paths([]string{path.Join(usualValues[name], rest)})...)
		case variable && below:
			paths = append(paths, path.Join(value, rest))
		case variable:
			paths = append(paths, pathsIn(value)...)
		case strings.Contains(rest, "*"):
			paths = append(paths, p.Glob(place)...)
		default:
			paths = append(paths, path.Join("/", first, rest))
		}
	}
	// People turn a file off by pointing its variable at /dev/null.
	return slices.DeleteFunc(paths, func(found string) bool { return !path.IsAbs(found) || found == "/dev/null" })
}

func (p Person) hasAny(paths []string) bool {
	return slices.ContainsFunc(paths, func(place string) bool { return len(p.Glob(place)) > 0 })
}

// pathsIn finds the paths in a variable's value: "/a:/b", "unix:///a", "unix:path=/a,guid=1" or "/a,123,0".
func pathsIn(value string) (paths []string) {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(":=,;", r) }) {
		// Two slashes start the name of a host.
		word = strings.TrimPrefix(word, "//")
		if path.IsAbs(word) {
			paths = append(paths, path.Clean(word))
		}
	}
	return paths
}

func anyWithin(places, folders []string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return text.Within(place, folders...) })
}

func getenv(env []string, name string) (value string) {
	for _, pair := range env {
		if set, ok := strings.CutPrefix(pair, name+"="); ok {
			value = set
		}
	}
	return value
}
