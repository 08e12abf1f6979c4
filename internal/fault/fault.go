// Package fault holds the errors that a person or an agent can act on. An error names settings by typed
// references, which each face puts into its own words.
package fault

import (
	"errors"
	"strings"

	"github.com/rondo/rondo/internal/next"
)

// Kind classes an Error, so that each face can map it to its own codes.
type Kind string

// The kinds of error.
const (
	KindInvalid   Kind = "invalid"   // bad usage or input
	KindNotFound  Kind = "not_found" // no such loop, check or run
	KindRefused   Kind = "refused"   // good input that cannot be acted on now
	KindWaiting   Kind = "waiting"   // a person must tick or decide first
	KindForbidden Kind = "forbidden" // this caller may not
)

// Code names one error that a face adds advice to, so that it need not read the Cause.
type Code string

// The codes.
const (
	// CodeNoFolder says that the folder given as the project does not exist.
	CodeNoFolder Code = "no_folder"
	// CodeAmbiguous says that the names of several loops start with the one given.
	CodeAmbiguous Code = "ambiguous"
)

// Error is a refusal that a person or an agent can act on.
type Error struct {
	Fault Kind `json:"fault"`
	Code  Code `json:"code,omitempty"`
	// Field is the key of the setting or other input at fault, if one is.
	Field string `json:"field,omitempty"`
	// Cause says what is wrong and how to put it right.
	Cause   string   `json:"cause"`
	Choices []string `json:"choices,omitempty"`
	// Mentions marks the words of Cause that each face replaces with its own.
	Mentions []Mention `json:"mentions,omitempty"`
	// Next is what can be done about it.
	Next []next.Action `json:"next,omitempty"`
}

func (e *Error) Error() string {
	s := e.Cause
	if e.Field != "" {
		s = e.Field + ": " + s
	}
	if len(e.Choices) > 0 {
		s += "; choose from " + strings.Join(e.Choices, ", ")
	}
	return s
}

// Among adds the valid choices.
func (e *Error) Among(choices ...string) *Error {
	e.Choices = choices
	return e
}

// Then adds what can be done about it.
func (e *Error) Then(actions ...next.Action) *Error {
	e.Next = append(e.Next, actions...)
	return e
}

// NextAfter returns what can be done about any error.
func NextAfter(err error) []next.Action {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Next
	}
	return nil
}

// Invalid reports bad input in a field.
func Invalid(field, format string, args ...any) *Error {
	return newError(KindInvalid, field, format, args...)
}

// NotFound reports a name or number that matches nothing.
func NotFound(format string, args ...any) *Error {
	return newError(KindNotFound, "", format, args...)
}

// Refused reports a request that the present state does not allow.
func Refused(format string, args ...any) *Error {
	return newError(KindRefused, "", format, args...)
}

// Forbidden reports a request that the caller has no right to make.
func Forbidden(format string, args ...any) *Error {
	return newError(KindForbidden, "", format, args...)
}

// In reports err as bad input in a field, and keeps its mentions and choices. It returns nil for nil.
func In(field string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return &Error{Fault: KindInvalid, Field: field, Cause: e.Cause, Choices: e.Choices, Mentions: e.Mentions, Next: e.Next}
	}
	return Invalid(field, "%v", err)
}
