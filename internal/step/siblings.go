package step

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// linkSiblings puts links to the folders beside the project beside the workdir too, so that
// a path such as ../lib leads where it does for the person. The sandbox keeps them read-only.
// It reports no failure: a build that needs a link says what it cannot find.
func (w *workdir) linkSiblings(s Step) {
	// A worker has the siblings only if it has the project at the server's path.
	project := cmp.Or(s.Original, s.Project)
	if missing(project) {
		return
	}
	ours, theirs := filepath.Dir(w.dir), filepath.Dir(project)
	entries, _ := os.ReadDir(theirs)
	for _, entry := range entries {
		name := entry.Name()
		link, target := filepath.Join(ours, name), filepath.Join(theirs, name)
		old, _ := os.Readlink(link)
		if old == target || entry.Type().IsRegular() || isReserved(name) {
			continue
		}
		// With a link to the project itself, a check could test the person's code and not the loop's.
		if info, err := os.Stat(target); err != nil || !info.IsDir() || sameFile(info, project) {
			continue
		}
		// The project has moved if a link leads elsewhere.
		if old != "" {
			_ = os.Remove(link)
		}
		_ = os.Symlink(target, link)
	}
}

func sameFile(info os.FileInfo, path string) bool {
	other, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}

// isReserved reports whether a name is one that Rondo uses beside a workdir, or one
// that tools look for in every folder above their own, such as .git.
func isReserved(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	return stem == "" || stem == "node_modules" || slices.Contains(workdirNames, stem)
}
