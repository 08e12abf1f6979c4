package manifest

import (
	"slices"
	"strings"
)

// lineRule is given a line, and whether the one before left a locked block open. It
// says whether this line is locked, and whether it leaves the block open.
type lineRule func(line string, open bool) (isLocked, staysOpen bool)

// linesRestorer serves formats whose settings are whole lines.
func linesRestorer(rule lineRule) Restorer {
	return func(original, edited []byte) ([]byte, bool) {
		was, _ := rule.split(original)
		is, rest := rule.split(edited)
		if slices.Equal(was, is) {
			return edited, true
		}
		return []byte(strings.Join(append(rest, was...), "")), true
	}
}

func (rule lineRule) split(text []byte) (settings, rest []string) {
	var isLocked, open bool
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, " \t\r\n") + "\n"
		isLocked, open = rule(line, open)
		if !isLocked {
			rest = append(rest, line)
		} else if line != "\n" {
			settings = append(settings, line)
		}
	}
	return settings, rest
}

// toolSections locks the sections of setup.cfg that are not about packaging.
func toolSections(line string, open bool) (isLocked, staysOpen bool) {
	if header, ok := strings.CutPrefix(line, "["); ok {
		open = !isPackaging(strings.TrimSpace(header))
	}
	return open, open
}

// ignoreDirectives locks the lines of go.mod that take a folder out of "./...".
func ignoreDirectives(line string, open bool) (isLocked, staysOpen bool) {
	line, _, _ = strings.Cut(line, "//")
	words := strings.Fields(strings.ReplaceAll(line, "(", " ( "))
	isLocked = open || len(words) > 0 && words[0] == "ignore"
	return isLocked, isLocked && (open || slices.Contains(words, "(")) && !strings.HasSuffix(strings.TrimSpace(line), ")")
}
