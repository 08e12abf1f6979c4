package spec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/fault"
)

// Shape is the sort of value that a setting takes. It tells a face which control or JSON type to use.
type Shape int

// The shapes.
const (
	ShapeText Shape = iota
	// ShapePattern is a regular expression, in which a space at either end counts.
	ShapePattern
	ShapeSwitch
	ShapeCount
	ShapeDollars
	ShapeDuration
	// ShapeList is a list of texts.
	ShapeList
	// ShapeChecks is a list of Commands. As text, each is only its shell line.
	ShapeChecks
)

// IsList reports whether a setting of this shape holds several items.
func (s Shape) IsList() bool { return s == ShapeList || s == ShapeChecks }

// value reads and writes one field of a Spec.
type value interface {
	shape() Shape
	get(s *Spec) []string
	set(s *Spec, text string) error
	setJSON(s *Spec, data []byte) error
	copy(to, from *Spec)
	same(a, b *Spec) bool
	validate(s *Spec, key string) error
}

// format says how values of one type are read from text and written back.
type format[T comparable] struct {
	is    Shape
	parse func(string) (T, error)
	print func(T) string
}

func (f format[T]) shape() Shape { return f.is }

var (
	asText       = format[string]{ShapeText, unchanged, strings.Clone}
	asPattern    = format[string]{ShapePattern, unchanged, strings.Clone}
	asWord       = format[string]{ShapeText, func(text string) (string, error) { return strings.ToLower(text), nil }, strings.Clone}
	asList       = format[string]{ShapeList, unchanged, strings.Clone}
	asSwitch     = format[bool]{ShapeSwitch, ParseSwitch, strconv.FormatBool}
	asCount      = format[int]{ShapeCount, ParseCount[int], strconv.Itoa}
	asLargeCount = format[int64]{ShapeCount, ParseCount[int64], func(n int64) string { return strconv.FormatInt(n, 10) }}
	asDuration   = format[Duration]{ShapeDuration, ParseDuration, Duration.String}
	// An exponent would not be read back.
	asDollars    = format[float64]{ShapeDollars, ParseDollars, func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }}
	asPermission = format[Permission]{
		ShapeText,
		func(text string) (Permission, error) { return Permission(strings.ToLower(text)), nil },
		func(p Permission) string { return string(p) },
	}
	asChecks = format[Command]{
		ShapeChecks,
		func(text string) (Command, error) { return Command{Run: text}, nil },
		func(c Command) string { return c.Run },
	}
)

func unchanged(text string) (string, error) { return text, nil }

// limit reports a value that a setting cannot have.
type limit[T any] func(key string, v T) error

// single is a field that always has one value.
type single[T comparable] struct {
	format[T]
	at    func(*Spec) *T
	limit limit[T]
}

func one[T comparable](f format[T], l limit[T], at func(*Spec) *T) value { return single[T]{f, at, l} }

// line is a text of ordinary length.
func line(at func(*Spec) *string) value { return one(asText, upTo(MaxCommand), at) }

func toggle(at func(*Spec) *bool) value {
	return one(asSwitch, func(string, bool) error { return nil }, at)
}

func (v single[T]) get(s *Spec) []string { return []string{v.print(*v.at(s))} }

func (v single[T]) set(s *Spec, text string) (err error) {
	*v.at(s), err = v.parse(text)
	return err
}

func (v single[T]) setJSON(s *Spec, data []byte) error { return replaceFromJSON(v.at(s), data) }
func (v single[T]) copy(to, from *Spec)                { *v.at(to) = *v.at(from) }
func (v single[T]) same(a, b *Spec) bool               { return *v.at(a) == *v.at(b) }
func (v single[T]) validate(s *Spec, key string) error { return v.limit(key, *v.at(s)) }

// optional is a field that is nil until it is given.
type optional[T comparable] struct {
	format[T]
	at    func(*Spec) **T
	limit limit[T]
}

func maybe[T comparable](f format[T], l limit[T], at func(*Spec) **T) value {
	return optional[T]{f, at, l}
}

func (v optional[T]) get(s *Spec) []string {
	if given := *v.at(s); given != nil {
		return []string{v.print(*given)}
	}
	return nil
}

func (v optional[T]) set(s *Spec, text string) error {
	parsed, err := v.parse(text)
	*v.at(s) = &parsed
	return err
}

func (v optional[T]) setJSON(s *Spec, data []byte) error { return replaceFromJSON(v.at(s), data) }
func (v optional[T]) copy(to, from *Spec)                { *v.at(to) = *v.at(from) }
func (v optional[T]) same(a, b *Spec) bool               { return slices.Equal(v.get(a), v.get(b)) }

func (v optional[T]) validate(s *Spec, key string) error {
	if given := *v.at(s); given != nil {
		return v.limit(key, *given)
	}
	return nil
}

// list is a field of up to MaxItems items. Its limit is for each item.
type list[T comparable] struct {
	format[T]
	at    func(*Spec) *[]T
	limit limit[T]
}

// texts is a list of texts that are not blank, and that keep any further limits.
func texts(at func(*Spec) *[]string, limits ...limit[string]) value {
	return list[string]{asList, at, func(key, item string) error {
		err := NeedText(key, item, MaxCommand)
		for _, l := range limits {
			err = cmp.Or(err, l(key, item))
		}
		return err
	}}
}

func (v list[T]) get(s *Spec) (items []string) {
	for _, item := range *v.at(s) {
		items = append(items, v.print(item))
	}
	return items
}

func (v list[T]) set(s *Spec, text string) error {
	item, err := v.parse(text)
	*v.at(s) = append(*v.at(s), item)
	return err
}

func (v list[T]) setJSON(s *Spec, data []byte) error { return replaceFromJSON(v.at(s), data) }
func (v list[T]) copy(to, from *Spec)                { *v.at(to) = slices.Clone(*v.at(from)) }
func (v list[T]) same(a, b *Spec) bool               { return slices.Equal(*v.at(a), *v.at(b)) }

func (v list[T]) validate(s *Spec, key string) error {
	items := *v.at(s)
	if len(items) > MaxItems {
		return fault.Invalid(key, "has %d entries, and the limit is %d", len(items), MaxItems)
	}
	for _, item := range items {
		if err := v.limit(key, item); err != nil {
			return err
		}
	}
	return nil
}

// replaceFromJSON decodes into a new value, since the old one may share memory with a saved loop.
func replaceFromJSON[T any](field *T, data []byte) error {
	var fresh T
	if err := decodeStrictly(data, &fresh); err != nil {
		return fault.FromJSON(err)
	}
	*field = fresh
	return nil
}

func decodeStrictly[T any](data []byte, into *T) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.DisallowUnknownFields()
	return d.Decode(into)
}
