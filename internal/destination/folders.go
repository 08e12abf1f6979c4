package destination

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// clockSlack allows for a file system's clock, which can lag the system's by a tick.
const clockSlack = 20 * time.Millisecond

// folders returns those on the paths in the destination's variables and words that are named after it,
// or were made since its create command began, if it had one. A provider may well print other paths,
// such as that of a compiler.
func (d Destination) folders(began time.Time) (found []string) {
	for _, path := range d.paths() {
		own := ""
		for dir := path; dir != "/"; dir = filepath.Dir(dir) {
			name := filepath.Base(dir)
			made := !began.IsZero() && (strings.Contains(name, d.ID) || birthTime(dir).After(began.Add(-clockSlack)))
			if info, err := os.Stat(dir); err == nil && info.IsDir() && (made || dir == path && name == d.ID) {
				own = dir
			}
		}
		if own != "" && !slices.Contains(found, own) {
			found = append(found, own)
		}
	}
	return found
}

func (d Destination) paths() (paths []string) {
	texts := []string{strings.ReplaceAll(d.About, "$RONDO_DESTINATION", d.ID)}
	for _, pair := range d.Vars {
		_, value, _ := strings.Cut(pair, "=")
		// A whole value may be a path with spaces.
		texts, paths = append(texts, value), append(paths, strings.Trim(value, `"'`))
	}
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`=:,;()?&", r) }) {
			paths = append(paths, strings.TrimRight(word, "."))
		}
	}
	for i, path := range paths {
		paths[i] = filepath.Clean(path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}
