package config

import (
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml/ast"

	"github.com/rondo/rondo/internal/loop"
)

// decode reads a node by the type of its target. YAML's own typing is not used:
// it would turn the command true into a boolean, the branch 1.10 into 1.1, and
// the count 010 into 8.
func (d *document) decode(n ast.Node, key string, v reflect.Value) error {
	if n.Type() == ast.NullType {
		switch v.Kind() {
		case reflect.String, reflect.Slice, reflect.Map, reflect.Struct:
			return nil
		default: // A limit left blank must not pass as no limit.
			return d.invalid(key, "has no value; give one, or remove the line")
		}
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.decode(n, key, v.Elem())
	case reflect.Slice:
		return d.decodeList(n, key, v)
	case reflect.Struct, reflect.Map:
		// A check is a command alone, or a map with its options.
		if check, ok := v.Addr().Interface().(*loop.Command); ok && n.Type() != ast.MappingType {
			return d.decode(n, key, reflect.ValueOf(&check.Run).Elem())
		}
		return d.decodeMap(n, key, v)
	default:
		text, ok := scalarText(n)
		if !ok {
			return d.invalidAt(lineOf(n), key, `takes one value; if it holds ": " or starts with a bracket, put it in quotes`)
		}
		if err := setScalar(v, text); err != nil {
			return d.invalidAt(lineOf(n), key, "%v", err)
		}
		return nil
	}
}

func (d *document) decodeList(n ast.Node, key string, v reflect.Value) error {
	items := []ast.Node{n}
	if list, ok := n.(*ast.SequenceNode); ok {
		items = list.Values
		if list.IsFlowStyle && len(items) == 1 && isShellTest(items[0]) {
			return d.invalidAt(lineOf(n), key, "YAML reads [ ] as a list; put a shell test in quotes")
		}
	}
	v.SetZero()
	for _, item := range items {
		if item.Type() == ast.NullType {
			return d.invalidAt(lineOf(item), key, "has an empty entry; remove it, or put it in quotes if it starts with # or is ~")
		}
		elem := reflect.New(v.Type().Elem()).Elem()
		if err := d.decode(item, key, elem); err != nil {
			return err
		}
		v.Set(reflect.Append(v, elem))
	}
	return nil
}

// isShellTest recognises the inside of "[ -f done ]" and "[ $(cat n) = 3 ]".
func isShellTest(n ast.Node) bool {
	text, _ := scalarText(n)
	return strings.HasPrefix(text, "-") || strings.HasPrefix(text, "$(")
}

func (d *document) decodeMap(n ast.Node, key string, v reflect.Value) error {
	mapping, ok := n.(*ast.MappingNode)
	if !ok {
		return d.invalidAt(lineOf(n), key, `expected lines like "key: value"`)
	}
	decodeEntry := d.decodeField
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
		decodeEntry = d.decodeNamed
	}
	for _, entry := range mapping.Values {
		name, _ := scalarText(entry.Key)
		if err := decodeEntry(entry, key, name, v); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) decodeField(entry *ast.MappingValueNode, parent, name string, v reflect.Value) error {
	fields := fieldsOf(v.Type())
	index, ok := fields[name]
	if !ok {
		if strings.Contains(name, " ") && v.Type() == reflect.TypeFor[loop.Command]() {
			return d.invalidAt(lineOf(entry.Key), parent, `a command that holds ": " must be put in quotes`)
		}
		return d.invalidAt(lineOf(entry.Key), parent, "unknown key %q; the nearest valid one is %q",
			name, nearest(name, slices.Sorted(maps.Keys(fields))))
	}
	key := joinKey(parent, name)
	d.lines[key] = lineOf(entry.Key)
	return d.decode(entry.Value, key, v.FieldByIndex(index))
}

// decodeNamed reads an entry whose key is a name of the person's choosing.
func (d *document) decodeNamed(entry *ast.MappingValueNode, parent, name string, v reflect.Value) error {
	name = strings.ToLower(name)
	key := joinKey(parent, name)
	d.lines[key] = lineOf(entry.Key)
	if !isName(name) {
		return d.invalid(key, "a name is made of letters, digits, - and _")
	}
	if v.MapIndex(reflect.ValueOf(name)).IsValid() {
		return d.invalid(key, "is given twice; letter case does not tell names apart")
	}
	elem := reflect.New(v.Type().Elem()).Elem()
	err := d.decode(entry.Value, key, elem)
	v.SetMapIndex(reflect.ValueOf(name), elem)
	return err
}

func joinKey(parent, name string) string { return strings.TrimPrefix(parent+"."+name, ".") }

// fieldsOf finds a struct's fields by their YAML keys.
func fieldsOf(t reflect.Type) map[string][]int {
	fields := map[string][]int{}
	for _, f := range reflect.VisibleFields(t) {
		if key := keyOf(f); key != "" {
			fields[key] = f.Index
		}
	}
	return fields
}

// keyOf returns a field's YAML key, or "" if it has none.
func keyOf(f reflect.StructField) string {
	key, _, _ := strings.Cut(f.Tag.Get("yaml"), ",")
	return strings.TrimPrefix(key, "-")
}

func nearest(word string, valid []string) string {
	word = strings.ToLower(word[:min(len(word), 64)])
	distance := func(key string) int {
		d := levenshtein.ComputeDistance(word, key)
		if len(word) > 3 && strings.Contains(key, word) {
			return min(d, 2) // "iterations" means max-iterations
		}
		return d
	}
	return slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
}

// scalarText returns a single value as it was written, less its quotes.
func scalarText(n ast.Node) (string, bool) {
	switch n := n.(type) {
	case *ast.LiteralNode:
		return strings.TrimRight(n.Value.Value, "\n"), true
	case ast.ScalarNode:
		return n.GetToken().Value, true
	default:
		return "", false
	}
}

func setScalar(v reflect.Value, text string) error {
	if u, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return u.UnmarshalText([]byte(text))
	}
	switch v.Kind() {
	case reflect.Bool:
		on, ok := switches[strings.ToLower(text)]
		if !ok {
			return fmt.Errorf("%q is neither true nor false", text)
		}
		v.SetBool(on)
	case reflect.Int, reflect.Int64:
		n, err := loop.ParseCount[int64](text)
		v.SetInt(n)
		return err
	case reflect.Float64:
		amount, err := loop.ParseDollars(text)
		v.SetFloat(amount)
		return err
	default:
		if v.Type() != reflect.TypeFor[string]() {
			text = strings.ToLower(text) // a named type is a closed list of lower-case words
		}
		v.SetString(text)
	}
	return nil
}

var switches = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}
