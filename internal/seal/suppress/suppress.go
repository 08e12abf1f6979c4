// Package suppress finds the comments and attributes that silence a linter, a
// type checker or a formatter, and takes out those that an edit has added.
package suppress

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Edit is a file before and after a change. A file that does not exist is empty.
type Edit struct{ Path, Original, Edited string }

// Applies reports whether a file is in a language whose comments are known.
func Applies(file string) bool { return languageOf(file) != nil }

// Found reports whether a file's text silences anything.
func Found(file, text string) bool { return len(directives(file, text)) > 0 }

// RemoveAdded returns, by path, the edited text of each file that gained a
// directive, without it. A directive stays if the file had it before, or had one
// that silenced more, or if it moved with its code from another of the files.
func RemoveAdded(edits []Edit) map[string]string {
	added := make([][]directive, len(edits))
	movedOut := map[string]int{}
	for i, e := range edits {
		var gone []directive
		gone, added[i] = compare(directives(e.Path, e.Original), directives(e.Path, e.Edited))
		for _, d := range gone {
			movedOut[d.context]++
		}
	}
	cleaned := map[string]string{}
	for i, e := range edits {
		_, rest := takeMatches(movedOut, added[i])
		if len(rest) > 0 {
			cleaned[e.Path] = remove(e.Edited, rest)
		}
	}
	return cleaned
}

// directive is one comment or attribute that silences a tool, at text[start:end].
type directive struct {
	start, end int
	// kind is how it begins, such as "noqa". Rules holds the words after that; none means all rules.
	kind  string
	rules []string
	// context is its line, with the next one if it stands alone.
	context string
}

// covers reports whether d silences all that another does.
func (d directive) covers(other directive) bool {
	wider := len(other.rules) == 0 || slices.ContainsFunc(other.rules, func(rule string) bool { return !slices.Contains(d.rules, rule) })
	return d.kind == other.kind && (len(d.rules) == 0 || !wider)
}

// compare pairs the directives of two versions of a file, and returns those that are left.
func compare(was, is []directive) (gone, added []directive) {
	kept, is := takeMatches(countContexts(was), is)
	_, gone = takeMatches(countContexts(kept), was)
	for _, d := range is {
		if i := slices.IndexFunc(gone, func(old directive) bool { return old.covers(d) }); i >= 0 {
			gone = slices.Delete(gone, i, i+1)
		} else {
			added = append(added, d)
		}
	}
	return gone, added
}

func countContexts(list []directive) map[string]int {
	counts := map[string]int{}
	for _, d := range list {
		counts[d.context]++
	}
	return counts
}

// takeMatches splits a list by whether a directive's context is in counts, and counts each match down.
func takeMatches(counts map[string]int, list []directive) (matched, rest []directive) {
	for _, d := range list {
		if counts[d.context] > 0 {
			counts[d.context]--
			matched = append(matched, d)
		} else {
			rest = append(rest, d)
		}
	}
	return matched, rest
}

func directives(file, text string) (found []directive) {
	lang := languageOf(file)
	if lang == nil {
		return nil
	}
	for _, match := range lang().FindAllStringSubmatchIndex(text, -1) {
		start, end := match[2], match[3]
		for start >= 0 && start < end {
			d, ok := parse(text[start:end])
			if ok {
				d.start = start
				d.end = start + partLength(text[start:end], d.kind)
				d.context = contextOf(text, d)
				found = append(found, d)
				start = d.end
			} else {
				start += partLength(text[start:end], "")
			}
		}
	}
	return found
}

// partLength returns where a comment ends. Python's tools read "# why  # noqa" as two.
func partLength(comment, kind string) int {
	if next := strings.IndexByte(comment[1:], '#'); next >= 0 && comment[0] == '#' && !strings.HasPrefix(kind, "#") && !isAttribute(comment) {
		return 1 + next
	}
	return len(comment)
}

func isAttribute(comment string) bool {
	return strings.HasPrefix(comment, "#[") || strings.HasPrefix(comment, "#![")
}

var (
	// reason matches the start of the explanation that follows a directive's rules.
	reason   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s--?\s|//|#|\breason\s*=|: `) })
	ruleName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w@](?:[\w@/.:-]*\w)?`) })
)

func parse(comment string) (directive, bool) {
	body := strings.TrimLeft(strings.TrimPrefix(comment, "<!--"), "/*# \t\r\n")
	if directiveStart().MatchString(comment) {
		body = comment
	}
	kind := directiveStart().FindString(body)
	if kind == "" && strings.HasPrefix(comment, "/*") && !strings.HasPrefix(comment, "/**") {
		kind = eslintSettings().FindString(body)
	}
	if kind == "" || strings.HasPrefix(kind, "note:") || strings.HasPrefix(kind, "todo:") {
		return directive{}, false
	}
	d := directive{kind: kind}
	// What follows TypeScript's directives is only an explanation.
	if !strings.HasPrefix(kind, "@ts-") {
		rules := strings.TrimLeft(body[len(kind):], ":")
		d.rules = ruleName().FindAllString(reason().Split(rules, 2)[0], -1)
	}
	return d, true
}

// maxContext keeps a minified file, which is one long line, from costing its length for each directive.
const maxContext = 400

func contextOf(text string, d directive) string {
	before := text[max(0, d.start-maxContext):d.start]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after := text[d.end:min(len(text), d.end+maxContext)]
	if strings.TrimSpace(before) == "" {
		after = strings.TrimSpace(after)
	}
	after, _, _ = strings.Cut(after, "\n")
	return strings.Join(strings.Fields(before+text[d.start:d.end]+" "+after), " ")
}
