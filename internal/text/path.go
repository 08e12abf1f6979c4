package text

import (
	"path"
	"slices"
	"strings"
)

// PathToTop gives the way up from a folder of a project to its top, such as
// "../../". It is empty for the top itself.
func PathToTop(folder string) string {
	clean := path.Clean(folder)
	if clean == "." {
		return ""
	}
	return strings.Repeat("../", strings.Count(clean, "/")+1)
}

// Within reports whether a path is one of the folders, or lies beneath one. It compares only the names, so links must be resolved.
func Within(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		rest, found := strings.CutPrefix(name, strings.TrimSuffix(folder, "/"))
		return found && (rest == "" || rest[0] == '/')
	})
}
