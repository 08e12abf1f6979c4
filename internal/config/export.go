package config

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode"

	"github.com/rondo/rondo/internal/loop"
)

// FormatLoop writes a loop file that reads back as spec. It leaves out defaults.
func FormatLoop(spec loop.Spec) string {
	defaults := loop.Defaults(spec.Kind)
	if spec.Kind != loop.KindScheduled || spec.Schedule == "" {
		defaults.Kind = "" // nothing else in the file would tell the kind
	}
	lines := structLines(reflect.ValueOf(spec), reflect.ValueOf(defaults))
	return fmt.Sprintf("%s\n%s\n%[1]s\n\n%[3]s\n", fence, strings.Join(lines, "\n"), spec.Text)
}

func structLines(v, defaults reflect.Value) []string {
	var lines []string
	for _, f := range reflect.VisibleFields(v.Type()) {
		key, value := keyOf(f), v.FieldByIndex(f.Index)
		switch {
		case key == "":
		case value.Kind() == reflect.Slice:
			if value.Len() > 0 {
				lines = append(append(lines, key+":"), listLines(value)...)
			}
		case !value.Equal(defaults.FieldByIndex(f.Index)):
			lines = append(lines, key+": "+scalarLine(reflect.Indirect(value)))
		}
	}
	return lines
}

func listLines(list reflect.Value) []string {
	var lines []string
	for _, item := range list.Seq2() {
		switch check, isCheck := item.Interface().(loop.Command); {
		case !isCheck:
			lines = append(lines, "  - "+scalarLine(item))
		case check == loop.Command{Run: check.Run}:
			lines = append(lines, "  - "+quote(check.Run))
		default:
			lines = append(lines, "  - "+strings.Join(structLines(item, reflect.Zero(item.Type())), "\n    "))
		}
	}
	return lines
}

func scalarLine(v reflect.Value) string {
	switch v.Kind() {
	case reflect.String:
		return quote(v.String())
	case reflect.Float64:
		return strconv.FormatFloat(v.Float(), 'f', -1, 64)
	default:
		return fmt.Sprint(v.Interface())
	}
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
