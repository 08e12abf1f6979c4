package workspace

import (
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// conversions are the attributes that change a file on its way in or out of git.
var conversions = []string{"text", "eol", "crlf", "ident", "filter", "working-tree-encoding"}

// pinAttributes fixes how files are converted to what the root commit says, and
// reports whether that is a change.
func (f *folder) pinAttributes(ctx context.Context, root string) (changed bool, err error) {
	contents, err := f.contentsOf(ctx, root)
	if err != nil {
		return false, err
	}
	files, err := f.private.objects().Entries(ctx, contents.tree)
	if err != nil {
		return false, err
	}
	rules, err := f.pinnedAttributes(ctx, files)
	if err != nil {
		return false, err
	}
	before, _ := os.ReadFile(f.private.path("info/attributes"))
	return string(before) != rules, f.private.replace("info/attributes", rules)
}

// maxAttributesFile is the size past which git itself ignores a .gitattributes.
const maxAttributesFile = 100 << 20

// pinnedAttributes returns an info/attributes file, which outranks every
// .gitattributes, that converts files as those among the given ones do. Otherwise
// an agent could have the hidden tests garbled on their way into a round.
func (f *folder) pinnedAttributes(ctx context.Context, files []git.Entry) (string, error) {
	sources := slices.DeleteFunc(files, func(e git.Entry) bool { return path.Base(e.Path) != ".gitattributes" || !e.Regular() })
	// Deeper files outrank those above them, as later lines outrank earlier ones.
	slices.SortStableFunc(sources, func(a, b git.Entry) int { return cmp.Compare(len(a.Path), len(b.Path)) })

	var rules strings.Builder
	err := f.src.withContent(ctx, sources, func() error {
		rules.Reset()
		return f.private.objects().ReadBlobs(ctx, sources, func(e git.Entry, from io.Reader) error {
			content, err := io.ReadAll(io.LimitReader(from, maxAttributesFile))
			for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
				rules.WriteString(fromRoot(path.Dir(e.Path), strings.TrimSpace(line)))
			}
			return err
		})
	})
	rules.WriteString(f.src.file("info/attributes"))
	defaults := "[attr]binary -diff -merge -text\n* !" + strings.Join(conversions, " !") + "\n"
	return noMacros(rules.String()) + defaults + rules.String(), err
}

// noMacros defines each attribute that the rules set as an empty macro. The rules
// themselves can redefine it, but an agent's .gitattributes then cannot.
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
	return git.Quote(loop.PatternFor(dir)+"/"+strings.TrimPrefix(pattern, "/")) + line[end:] + "\n"
}

// encrypting matches the filters of git-crypt, transcrypt, git-agecrypt and sops. No filter but
// Git LFS is run, since one may be a script of the project's that an agent can edit.
var encrypting = regexp.MustCompile(`crypt|sops`)

// encrypted returns the paths whose filter encrypts them. Saved as they are written, they would be published in plain text.
func (f *folder) encrypted(ctx context.Context, paths []string) (pathSet, error) {
	rules, err := os.ReadFile(f.private.path("info/attributes"))
	if len(paths) == 0 || err == nil && !encrypting.Match(rules) {
		return nil, nil
	}
	out, err := f.private.files().Feed(ctx, strings.NewReader(strings.Join(paths, "\x00")), "check-attr", "-z", "--stdin", "filter")
	var found []string
	// Each answer is the path, the attribute and its value.
	for answer := range slices.Chunk(strings.Split(string(out), "\x00"), 3) {
		if len(answer) == 3 && encrypting.MatchString(answer[2]) {
			found = append(found, answer[0])
		}
	}
	return newPathSet(found), err
}
