package fault

import (
	"encoding"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
)

// FromJSON words an error from decoding JSON in the terms of JSON, where the decoder speaks of Go's types.
func FromJSON(err error) *Error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return Invalid("", "%s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return Invalid("", "%s", strings.TrimSpace(wrong.Field+" must be "+jsonType(wrong.Type)))
}

func jsonType(t reflect.Type) string {
	zero := reflect.Zero(t)
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return jsonType(t.Elem())
	case kind == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "a string"
	case kind == reflect.Bool:
		return "true or false"
	case zero.CanInt(), zero.CanUint():
		return "a whole number"
	case zero.CanFloat():
		return "a number"
	case kind == reflect.Slice:
		return "a list, with each item " + jsonType(t.Elem())
	}
	return "an object"
}
