package config

import (
	"encoding"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml/ast"

	"github.com/rondo/rondo/internal/spec"
)

// decode reads a node by the type of its target. YAML's own typing is not used:
// it would turn the command true into a boolean, the branch 1.10 into 1.1, and
// the count 010 into 8.
func (d *document) decode(n ast.Node, key string, v reflect.Value) error {
	if n.Type() == ast.NullType {
		switch v.Kind() {
		case reflect.String, reflect.Slice, reflect.Map, reflect.Struct:
			return nil
		default: // d.scalar refuses it.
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
		if check, ok := v.Addr().Interface().(*spec.Command); ok && n.Type() != ast.MappingType {
			return d.decode(n, key, reflect.ValueOf(&check.Run).Elem())
		}
		return d.decodeMap(n, key, v)
	default:
		text, err := d.scalar(n, key)
		if err == nil && v.Type() == reflect.TypeFor[string]() {
			err = d.checkUncut(n, key)
		}
		if err != nil {
			return err
		}
		if err := setScalar(v, text); err != nil {
			return d.invalidAt(lineOf(n), key, "%v", err)
		}
		return nil
	}
}

// decodeEntry decodes the value of one key.
func (d *document) decodeEntry(entry *ast.MappingValueNode, key string, v reflect.Value) error {
	if entry.Value.Type() == ast.NullType && (v.Kind() == reflect.String || v.Kind() == reflect.Slice) {
		return d.checkUncut(entry, key)
	}
	return d.decode(entry.Value, key, v)
}

// scalar returns the text of a node that must be a single value.
func (d *document) scalar(n ast.Node, key string) (string, error) {
	// A limit left blank must not pass as no limit.
	if n.Type() == ast.NullType {
		return "", d.invalid(key, "has no value; give one, or remove the line")
	}
	text, ok := scalarText(n)
	if !ok {
		return "", d.invalidAt(lineOf(n), key, `takes one value; if it holds ": " or starts with a bracket, put it in quotes`)
	}
	return text, nil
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

func (d *document) entriesOf(n ast.Node, key string) ([]*ast.MappingValueNode, error) {
	mapping, ok := n.(*ast.MappingNode)
	if !ok {
		return nil, d.invalidAt(lineOf(n), key, `expected lines like "key: value"`)
	}
	return mapping.Values, nil
}

func (d *document) decodeMap(n ast.Node, key string, v reflect.Value) error {
	entries, err := d.entriesOf(n, key)
	if err != nil {
		return err
	}
	decodeOne := d.decodeField
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
		decodeOne = d.decodeNamed
	}
	for _, entry := range entries {
		name, _ := scalarText(entry.Key)
		if err := decodeOne(entry, key, name, v); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) decodeField(entry *ast.MappingValueNode, parent, name string, v reflect.Value) error {
	fields := fieldsOf(v.Type())
	index, ok := fields[name]
	if !ok {
		if strings.Contains(name, " ") && v.Type() == reflect.TypeFor[spec.Command]() {
			return d.invalidAt(lineOf(entry.Key), parent, `a command that holds ": " must be put in quotes`)
		}
		return d.unknownKey(entry, parent, slices.Sorted(maps.Keys(fields)))
	}
	key := joinKey(parent, name)
	d.lines[key] = lineOf(entry.Key)
	return d.decodeEntry(entry, key, v.FieldByIndex(index))
}

func (d *document) unknownKey(entry *ast.MappingValueNode, parent string, valid []string) error {
	name, _ := scalarText(entry.Key)
	return d.invalidAt(lineOf(entry.Key), parent, "unknown key %q; the nearest valid one is %q", name, nearest(name, valid))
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
	err := d.decodeEntry(entry, key, elem)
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
	return key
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
		on, err := spec.ParseSwitch(text)
		v.SetBool(on)
		return err
	case reflect.Int, reflect.Int64:
		n, err := spec.ParseCount[int64](text)
		v.SetInt(n)
		return err
	case reflect.Float64:
		amount, err := spec.ParseDollars(text)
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
