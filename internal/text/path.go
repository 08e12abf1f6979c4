package text

import (
	"path"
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
