package stdio

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Paths makes the paths that an agent named absolute, and drops empty ones and
// repeats. They are not cleaned: after a link, ".." leads somewhere else.
func Paths(dir string, paths ...string) []string {
	var all []string
	for _, path := range paths {
		if path == "" {
			continue
		}
		if !filepath.IsAbs(path) {
			path = dir + "/" + path
		}
		if !slices.Contains(all, path) {
			all = append(all, path)
		}
	}
	return all
}

// RemoveSessionFiles removes what an agent saved of one session from its state folder.
// Each pattern is a glob in which ID stands for the session's ID. The agent can
// write there, so no link is followed out of the folder.
func RemoveSessionFiles(state, id string, patterns ...string) {
	if plain, _ := regexp.MatchString(`^[\w-]{8,}$`, id); !plain {
		return
	}
	root, err := os.OpenRoot(state)
	if err != nil {
		return
	}
	defer root.Close()
	for _, pattern := range patterns {
		found, _ := fs.Glob(root.FS(), strings.ReplaceAll(pattern, "ID", id))
		for _, path := range found {
			_ = root.RemoveAll(path)
		}
	}
}
