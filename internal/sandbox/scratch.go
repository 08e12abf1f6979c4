package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// hideScratch makes the layout's scratch folders unreadable. Landlock cannot tell
// a new file from an old one beside it, so this includes what the command itself
// puts there. A folder that it could write stays writable, for logs and sockets.
func (p *Policy) hideScratch(l Layout, links resolver) {
	if len(l.Scratch) == 0 {
		return
	}
	resolved := func(paths ...string) []string {
		paths = given(paths...)
		for i, path := range paths {
			paths[i] = links.resolve(path)
		}
		return paths
	}
	self, _ := os.Executable()
	whole := resolved(slices.Concat([]string{"/", l.UserHome, l.Workspace}, l.Project, l.Writable)...)
	needed := slices.Concat(whole, resolved(append(mentioned(l.Mentions), self)...), resolved(l.Accounts.Lent...))
	open, protected := resolved(p.Writable...), resolved(slices.Concat(p.Unreadable, p.Readable)...)
	secret := resolved(p.Unreadable...)
	for _, dir := range resolved(l.Scratch...) {
		if slices.Contains(whole, dir) {
			continue
		}
		if slices.Contains(open, dir) && !slices.ContainsFunc(protected, func(path string) bool { return within(path, dir) }) {
			p.WriteOnly = append(p.WriteOnly, dir)
		}
		p.Unreadable = append(p.Unreadable, dir)
		for _, path := range needed {
			// The whole entry, since a program needs the files beside it.
			if rest, ok := strings.CutPrefix(path, dir+"/"); ok {
				p.Readable = append(p.Readable, filepath.Join(dir, names(rest)[0]))
			}
		}
		for _, file := range resolved(filesIn(l.Words)...) {
			if within(file, dir) && !slices.ContainsFunc(secret, func(path string) bool { return within(file, path) }) {
				p.Readable = append(p.Readable, file)
			}
		}
	}
}

// filesIn finds the regular files that sentences name.
func filesIn(sentences []string) (files []string) {
	for _, sentence := range sentences {
		for _, word := range mentioned([]string{strings.ReplaceAll(sentence, "`", `"`)}) {
			word = strings.TrimRight(word, ".!?")
			if info, err := os.Lstat(word); err == nil && info.Mode().IsRegular() {
				files = append(files, word)
			}
		}
	}
	return files
}

// mentioned finds the absolute paths in variables and shell lines.
func mentioned(texts []string) []string {
	var paths []string
	for _, text := range texts {
		// Quotes keep a path with spaces whole, and so does a variable.
		for _, ends := range []string{"=:\"'", "=:\"' \t\n,;&|<>()"} {
			for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(ends, r) }) {
				if filepath.IsAbs(word) {
					paths = append(paths, word)
				}
			}
		}
	}
	return paths
}
