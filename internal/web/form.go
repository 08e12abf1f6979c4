package web

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/rondo/rondo/internal/fault"
)

// Fields are named by the keys of their settings, so that an error of the rules names its field.

func cleanInput(value string) string {
	return strings.TrimSpace(strings.ReplaceAll(value, "\r\n", "\n"))
}

func (r *request) text(name string) string { return cleanInput(r.FormValue(name)) }

// latest reads a field's last value. A switch sends two: its hidden default, and then its own if it is on.
func (r *request) latest(name string) string {
	return cleanInput(strings.Join(last(r.Form[name], 1), ""))
}

func (r *request) on(name string) bool { return r.latest(name) != "" && r.latest(name) != "false" }

// list reads a field that repeats.
func (r *request) list(name string) []string { return filled(r.Form[name]) }

// lines reads a list from a field that has an item on each line. They stay as typed, since
// a space can be part of a name. A form without the field, or with it unchanged, keeps the list.
func (r *request) lines(name string, list []string) []string {
	typed := strings.FieldsFunc(r.FormValue(name), func(c rune) bool { return c == '\n' || c == '\r' })
	if !r.Form.Has(name) || strings.Join(typed, "\n") == strings.Join(list, "\n") {
		return list
	}
	return where(typed, func(line string) bool { return cleanInput(line) != "" })
}

func filled(values []string) (items []string) {
	for _, value := range values {
		value = cleanInput(value)
		if value != "" {
			items = append(items, value)
		}
	}
	return items
}

// nth reads a field of one row of a form.
func (r *request) nth(name string, row int) string { return cleanInput(r.exactly(name, row)) }

// exactly is nth for a pattern, in which a space at either end counts.
func (r *request) exactly(name string, row int) string {
	if values := r.Form[name]; row < len(values) {
		return values[row]
	}
	return ""
}

// parsed reads text as a value, or gives nil if it is blank.
func parsed[T any](r *request, field, text string, parse func(string) (T, error)) *T {
	if text == "" {
		return nil
	}
	value, err := parse(text)
	if err != nil {
		r.fail(fault.Invalid(field, "%v", err))
	}
	return &value
}

func optional[T any](r *request, name string, parse func(string) (T, error)) *T {
	return parsed(r, name, r.text(name), parse)
}

// original reads what originalField holds.
func original[T any](r *request) (values T) {
	if r.Form.Has("original") {
		r.fail(json.Unmarshal([]byte(r.FormValue("original")), &values))
	}
	return values
}

// shown is what a field shows of a value that may be unset.
func shown[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}
