package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// conversions are the attributes that change a file on its way in or out of git.
var conversions = []string{"text", "eol", "crlf", "ident", "filter", "working-tree-encoding"}

// pin fixes how files are converted to what a commit says, and reports whether
// that is a change.
func (f *folder) pin(ctx context.Context, root string) (changed bool, err error) {
	tree, err := f.src.treeOf(ctx, root)
	if err != nil {
		return false, err
	}
	changes, err := f.changes(ctx, f.files, f.tree, tree)
	if err != nil {
		return false, err
	}
	files := f.files
	if len(changes) > 0 {
		files = slices.Clone(files).with(changes)
	}
	rules, err := f.pinnedAttributes(ctx, files)
	if before, _ := os.ReadFile(f.private.path("info/attributes")); err != nil || string(before) == rules {
		return false, err
	}
	f.private.attributes.Close()
	return true, f.private.replace("info/attributes", []byte(rules))
}

// pinnedAttributes returns an info/attributes file, which outranks every
// .gitattributes, that converts files as the given listing does. Otherwise an
// agent could have the hidden tests garbled on their way into a round.
func (f *folder) pinnedAttributes(ctx context.Context, files listing) (string, error) {
	var sources []file
	for _, e := range files {
		if path.Base(e.Path) == ".gitattributes" && e.Mode != git.ModeSymlink && e.Mode != git.ModeSubmodule {
			sources = append(sources, e)
		}
	}
	// Deeper files outrank those above them, as later lines outrank earlier ones.
	slices.SortStableFunc(sources, func(a, b file) int { return cmp.Compare(len(a.Path), len(b.Path)) })

	var rules strings.Builder
	for _, e := range sources {
		content, err := f.src.objects.Read(ctx, "blob", e.ID)
		if e.inSubmodule {
			content, err = f.private.allObjects().Feed(ctx, nil, "cat-file", "blob", e.ID)
		}
		if err != nil {
			return "", err
		}
		for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
			rules.WriteString(fromRoot(path.Dir(e.Path), strings.TrimSpace(line)))
		}
	}
	rules.WriteString(f.src.file("info/attributes"))
	return noMacros(rules.String()) + "[attr]binary -diff -merge -text\n* !" + strings.Join(conversions, " !") + "\n" + rules.String(), nil
}

// noMacros defines each attribute that the rules set as standing for no other.
// A later line of theirs can say otherwise, but then no .gitattributes can.
func noMacros(rules string) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	var lines []string
	for line := range strings.Lines(rules) {
		for i, word := range strings.Fields(line) {
			if i > 0 && line[0] != '#' && word[0] != '-' && strings.Trim(word, letters) == "" {
				lines = append(lines, "[attr]"+word+"\n")
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "")
}

// fromRoot rewrites a line of the .gitattributes in dir so that it means the
// same at the root.
func fromRoot(dir, line string) string {
	if dir == "." {
		return line + "\n"
	}
	end := strings.IndexAny(line, " \t")
	if end < 0 || line[0] == '#' || line[0] == '!' || strings.HasPrefix(line, "[attr]") {
		return ""
	}
	pattern := line[:end]
	if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
		pattern, _ = strconv.Unquote(quoted)
		end = len(quoted)
	}
	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		pattern = "**/" + pattern
	}
	return fmt.Sprintf("\"%s\"%s\n", escapeValue(loop.PatternFor(dir)+"/"+strings.TrimPrefix(pattern, "/")), line[end:])
}
