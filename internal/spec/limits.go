package spec

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/text"
)

// The stated limits of input, in characters or items.
const (
	MaxName       = 100
	MaxGoal       = 200_000
	MaxText       = 20_000 // instructions, and a digest
	MaxNote       = 10_000
	MaxCommand    = 10_000
	MaxItems      = 500 // of any one list
	maxIterations = 10_000
)

// NeedText is CheckLength for a text that must not be blank.
func NeedText(key, s string, most int) error {
	if strings.TrimSpace(s) == "" {
		return fault.Invalid(key, "cannot be empty")
	}
	return CheckLength(key, s, most)
}

// CheckLength refuses a text that is over a limit, or that holds a NUL byte.
func CheckLength(key, s string, most int) error {
	if n := utf8.RuneCountInString(s); n > most {
		return fault.Invalid(key, "has %d characters, and the limit is %d; shorten it, or point to a file in the project", n, most)
	}
	if strings.ContainsRune(s, 0) {
		return fault.Invalid(key, "holds a NUL byte; give plain text")
	}
	return nil
}

func upTo(most int) limit[string] {
	return func(key, s string) error { return CheckLength(key, s, most) }
}

func validName(key, name string) error {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Invalid(key, "must be one line of plain text")
	}
	return CheckLength(key, name, MaxName)
}

func validPermission(key string, p Permission) error {
	if all := []Permission{ReadOnly, Edits, Full}; !slices.Contains(all, p) {
		return fault.Invalid(key, "a loop cannot have the permission %q", p).Among(text.Strings(all)...)
	}
	return nil
}

// validLand leaves out the ways that move the source branch, which only a person's approval may do.
func validLand(key, way string) error {
	if way != "" && way != "pr" && way != "branch" {
		return fault.Invalid(key, "a run cannot land by itself as %q", text.Clip(way, 40)).Among("pr", "branch")
	}
	return nil
}

func aboveZero[T int | Duration](key string, n T) error {
	if n <= 0 {
		return fault.Invalid(key, "must be above zero")
	}
	return nil
}

func validCap[T int64 | float64](key string, n T) error {
	if n > 0 && !math.IsInf(float64(n), 1) {
		return nil
	}
	return fault.Invalid(key, "must be above zero; leave it out for no cap")
}

func validIterations(key string, n int) error {
	if n < 1 || n > maxIterations {
		return fault.Invalid(key, "must be from 1 to %d", maxIterations)
	}
	return nil
}

func validPattern(key, pattern string) error {
	if err := CheckLength(key, pattern, MaxCommand); err != nil {
		return err
	}
	_, err := regexp.Compile(pattern)
	return fault.In(key, err)
}

func absolute(key, dir string) error {
	if !path.IsAbs(dir) {
		return fault.Invalid(key, "%q is not an absolute path", dir)
	}
	return nil
}

func isInside(file string) bool {
	clean := path.Clean(file)
	return !path.IsAbs(clean) && clean != "." && clean != ".." && !strings.HasPrefix(clean, "../")
}

func insideProject(key, file string) error {
	if !isInside(file) {
		return fault.Invalid(key, "%q is not a path inside the project; give it from the project's root", file)
	}
	return nil
}

// validFolder also allows the project's root.
func validFolder(key, dir string) error {
	if path.Clean(dir) == "." {
		return nil
	}
	return cmp.Or(CheckLength(key, dir, MaxCommand), insideProject(key, dir))
}

func validCheck(key string, c Command) error {
	switch {
	case c.Feedback != "" && c.Feedback != FeedbackOutput && c.Feedback != FeedbackSentence:
		return fault.Invalid("feedback", "there is no level called %q", c.Feedback).Among(string(FeedbackOutput), string(FeedbackSentence))
	case c.Timeout < 0:
		return aboveZero("timeout", c.Timeout)
	case c.Report != "" && !isInside(c.Report):
		return fault.Invalid("report", "must be %s, or a file, folder or glob of JUnit XML inside the project", ReportGoTest)
	}
	return cmp.Or(NeedText(key, c.Run, MaxCommand), CheckLength("about", c.About, MaxCommand), validPattern("expect", c.Expect))
}
