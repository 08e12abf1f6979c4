package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/text"
)

// hideScratch makes the layout's scratch folders private, and the real ones unreadable. Where the
// command is left with those, it cannot read what it puts there either: Landlock cannot tell a new
// file from an old one beside it. A folder that it could write stays writable, for logs and sockets.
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
		if slices.Contains(open, dir) && !slices.ContainsFunc(protected, func(path string) bool { return text.Within(path, dir) }) {
			p.WriteOnly = append(p.WriteOnly, dir)
		}
		p.Unreadable = append(p.Unreadable, dir)
		p.Private = append(p.Private, PrivateFolder{Path: dir})
		for _, path := range needed {
			// The whole entry, since a program needs the files beside it.
			if rest, ok := strings.CutPrefix(path, dir+"/"); ok {
				p.Readable = append(p.Readable, filepath.Join(dir, names(rest)[0]))
			}
		}
		for _, path := range mentioned(l.Mentions) {
			p.keepLinks(path, dir)
		}
		for _, file := range resolved(filesIn(l.Words)...) {
			if text.Within(file, dir) && !slices.ContainsFunc(secret, func(path string) bool { return text.Within(file, path) }) {
				p.Readable = append(p.Readable, file)
			}
		}
	}
}

// keepLinks keeps in view the first link in dir that a path leads through.
func (p *Policy) keepLinks(path, dir string) {
	for _, name := range names(below(filepath.Clean(path), dir)) {
		dir = filepath.Join(dir, name)
		if isLink(dir) {
			if p.accessTo(filepath.Dir(dir)) == denied {
				p.Kept = append(p.Kept, dir)
			}
			return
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
