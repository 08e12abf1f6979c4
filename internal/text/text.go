// Package text holds small functions that shape words for people: counts, titles, lists and quoting.
package text

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/unicode/norm"
)

// Count gives a number with its noun: "1 file", "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Pad adds spaces until text is so many columns wide in a terminal.
func Pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-ansi.StringWidth(text), 0))
}

// Clip cuts text to a number of characters, and marks the cut.
func Clip(text string, limit int) string {
	n := 0
	for i := range text {
		n++
		if n > limit {
			return text[:i] + "…"
		}
	}
	return text
}

// Title gives the first line of a text, cut at a word to fit a limit.
func Title(text string, limit int) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	title := ""
	for _, word := range strings.Fields(strings.TrimLeft(line, "# ")) {
		if title != "" && len([]rune(title+word)) > limit {
			break
		}
		title += word + " "
	}
	return Clip(strings.TrimRight(title, " .,:;"), limit)
}

const maxSlug = 48

// Slug makes a name fit for a branch and easy to type.
func Slug(name string) string {
	letters := strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r), r == '\'', r == '’':
			return -1
		case r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFKD.String(name))
	if slug := strings.TrimSuffix(Title(letters, maxSlug), "…"); slug != "" {
		return strings.ReplaceAll(slug, " ", "-")
	}
	return "loop"
}

const maxShortSlug = 24

// fillers are the words that say least about a goal.
var fillers = strings.Fields("a an the this that its our my of to in on for with by at from and so is are be make please")

// ShortSlug is Slug for a sentence. One that is too long loses its filler words, and then its end.
func ShortSlug(sentence string) string {
	slug := Slug(sentence)
	if len(slug) <= maxShortSlug {
		return slug
	}
	words := strings.Split(slug, "-")
	if telling := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return slices.Contains(fillers, w) }); len(telling) > 0 {
		words = telling
	}
	return Slug(Title(strings.Join(words, " "), maxShortSlug))
}

// ShellQuote makes a text one word of a shell line.
func ShellQuote(word string) string {
	plain := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/._-", r) }
	if !strings.ContainsFunc(word, func(r rune) bool { return !plain(r) }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Sentence makes someone else's message fit between two sentences of ours.
func Sentence(text string) string {
	text = Clip(strings.TrimSpace(text), 1000)
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".!?") {
		return text
	}
	return text + "."
}

// TellingLine gives the line of a failed command's output that most likely says why, as a
// further sentence: the first that names an error, or else the last.
func TellingLine(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	line := lines[len(lines)-1]
	if i := slices.IndexFunc(lines, namesError.MatchString); i >= 0 {
		line = strings.TrimSpace(lines[i])
	}
	if line == "" {
		return ""
	}
	return " It said: " + Sentence(Clip(line, 200))
}

var namesError = regexp.MustCompile(`(?i)error\S*: +\S|not found|no such file`)

// List joins the first few items, and counts the rest.
func List(items []string) string { return ListUpTo(items, 8) }

// ListUpTo is List with a given number of items.
func ListUpTo(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// Strings converts a list of a named string type.
func Strings[T ~string](values []T) []string {
	out := make([]string, len(values))
	for i, v := range values {
		out[i] = string(v)
	}
	return out
}

// Some lists the first few of so many names.
func Some(names []string, total int) string {
	names = slices.Compact(slices.Clone(names))
	names = names[:min(len(names), 5)]
	if more := total - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", List(names), more)
	}
	return List(names)
}

// Agree picks the form that goes with a number.
func Agree(n int, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}
