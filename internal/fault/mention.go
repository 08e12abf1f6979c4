package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// RefKind says what sort of thing a Ref names.
type RefKind string

// The kinds of Ref.
const (
	// RefSetting is a setting of a loop, by its key. The terminal shows a flag, a form its label, and a tool its argument.
	RefSetting RefKind = "setting"
	// RefField is an Error's Field. It is often a setting, but can be any input.
	RefField RefKind = "field"
)

// Ref names something that each face words in its own way. Pass one for a %s in the format of Invalid, Refused and the like.
type Ref struct {
	Kind RefKind `json:"kind"`
	Name string  `json:"name"`
	// Args holds what goes with the name, such as a value for a setting.
	Args []string `json:"args,omitempty"`
}

// Setting refers to a setting, and perhaps to a value for it.
func Setting(key string, value ...string) Ref { return Ref{Kind: RefSetting, Name: key, Args: value} }

// String is the wording that belongs to no face. Logs and loop files use it.
func (r Ref) String() string { return r.As(r.Name) }

// As words the Ref under another name.
func (r Ref) As(name string) string { return strings.Join(append([]string{name}, r.Args...), " ") }

// Mention is a place in an Error's Cause where a Ref stands, as byte offsets.
type Mention struct {
	Ref   Ref `json:"ref"`
	Start int `json:"start"`
	End   int `json:"end"`
}

// newError formats a cause and records where its Refs are. It finds each by formatting again with that one blanked
// out. Searching for its words would not do, since a person's own text in the cause can hold the same words.
func newError(kind Kind, field, format string, args ...any) *Error {
	// JSON would replace bytes that are not UTF-8, and so shift the offsets.
	cause := func(args []any) string { return strings.ToValidUTF8(fmt.Sprintf(format, args...), "\uFFFD") }
	e := &Error{Fault: kind, Field: field, Cause: cause(args)}
	for i, arg := range args {
		ref, ok := arg.(Ref)
		if !ok {
			continue
		}
		width := len(strings.ToValidUTF8(ref.String(), "\uFFFD"))
		others := slices.Clone(args)
		others[i] = strings.Repeat("\x00", width)
		blanked := cause(others)
		for at := 0; at < min(len(blanked), len(e.Cause)); at++ {
			if blanked[at] != e.Cause[at] {
				e.Mentions = append(e.Mentions, Mention{Ref: ref, Start: at, End: at + width})
				at += width - 1
			}
		}
	}
	slices.SortFunc(e.Mentions, func(a, b Mention) int { return a.Start - b.Start })
	return e
}

// Wording is how one face words a Ref.
type Wording func(Ref) string

// Worded returns a copy of the error with its field and its mentions in a face's words.
func (e *Error) Worded(word Wording) *Error {
	var cause strings.Builder
	done := 0
	for _, m := range e.Mentions {
		// An error can come over the network, so its offsets are not trusted.
		if m.Start < done || m.End < m.Start || m.End > len(e.Cause) {
			continue
		}
		cause.WriteString(e.Cause[done:m.Start] + word(m.Ref))
		done = m.End
	}
	worded := &Error{Fault: e.Fault, Cause: cause.String() + e.Cause[done:], Choices: e.Choices, Next: e.Next}
	if e.Field != "" {
		worded.Field = word(Ref{Kind: RefField, Name: e.Field})
	}
	return worded
}

// Message returns the text of any error. If it wraps an Error, that part is in a face's words.
func Message(err error, word Wording) string {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return err.Error()
	}
	return strings.Replace(err.Error(), e.Error(), e.Worded(word).Error(), 1)
}
