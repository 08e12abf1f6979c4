package config

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode"

	"github.com/rondo/rondo/internal/spec"
)

// FormatLoop writes a loop file that reads back as s. It leaves out defaults.
func FormatLoop(s spec.Spec) string {
	var lines []string
	// Nothing but a schedule would tell the kind.
	if s.Kind != spec.KindScheduled || s.Schedule == "" {
		lines = append(lines, "kind: "+string(s.Kind))
	}
	defaults := spec.Defaults(s.Kind)
	for _, f := range spec.Fields(spec.AnyLoop) {
		if !f.Is(spec.Body) && !f.Same(s, defaults) {
			lines = append(lines, settingLines(f, s)...)
		}
	}
	return fmt.Sprintf("%s\n%s\n%[1]s\n\n%[3]s\n", fence, strings.Join(lines, "\n"), s.Text)
}

func settingLines(f spec.Field, s spec.Spec) []string {
	if !f.Shape().IsList() {
		return []string{f.Key + ": " + quote(f.Get(s)[0])}
	}
	lines := []string{f.Key + ":"}
	for i, item := range f.Get(s) {
		item = quote(item)
		if f.Shape() == spec.ShapeChecks {
			item = checkEntry(s.Check[i])
		}
		lines = append(lines, "  - "+item)
	}
	return lines
}

// checkEntry writes a check as its command alone, or as a map if it has options.
func checkEntry(c spec.Command) string {
	if c == (spec.Command{Run: c.Run}) {
		return quote(c.Run)
	}
	var options []string
	for f, value := range reflect.ValueOf(c).Fields() {
		if !value.IsZero() {
			options = append(options, keyOf(f)+": "+quote(fmt.Sprint(value)))
		}
	}
	return strings.Join(options, "\n    ")
}

// quote writes text as a YAML value, bare only where that is plainly safe.
func quote(text string) string {
	alphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	bare := strings.IndexFunc(text, alphanumeric) == 0 && !strings.EqualFold(text, "null") &&
		!strings.Contains(text+" ", ": ") && !strings.HasSuffix(text, " ") &&
		!strings.ContainsFunc(text, func(r rune) bool { return !alphanumeric(r) && !strings.ContainsRune(" ./_-=:,+", r) })
	switch {
	case bare:
		return text
	case strings.ContainsAny(text, `"\`) && !strings.ContainsFunc(text, func(r rune) bool { return r == '\'' || !unicode.IsPrint(r) }):
		return "'" + text + "'"
	default:
		return strconv.Quote(text)
	}
}
