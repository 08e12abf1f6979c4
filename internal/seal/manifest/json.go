package manifest

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tailscale/hujson"
)

// jsonRestorer edits the text in place. The order of keys matters under "exports",
// a tsconfig.json has comments, and a check may look at the layout.
func jsonRestorer(find keyFinder) Restorer {
	return func(original, edited []byte) ([]byte, bool) {
		was, wasObject := parseObject(original)
		is, isObject := parseObject(edited)
		if wasObject == nil || isObject == nil {
			return nil, false
		}
		before, _ := decode(was).(table)
		after, _ := decode(is).(table)
		changed := false
		for _, k := range find(before, after) {
			changed = k.restoreJSON(wasObject, isObject) || changed
		}
		if !changed {
			return edited, true
		}
		return is.Pack(), true
	}
}

// parseObject returns no object for text that holds none.
func parseObject(text []byte) (hujson.Value, *hujson.Object) {
	if len(text) == 0 {
		text = []byte("{}")
	}
	value, err := hujson.Parse(bytes.Clone(text))
	if err != nil {
		return value, nil
	}
	object, _ := value.Value.(*hujson.Object)
	return value, object
}

// decode returns nil for the value of a missing member.
func decode(value hujson.Value) (decoded any) {
	if value.Value == nil {
		return nil
	}
	value = value.Clone()
	value.Standardize()
	_ = json.Unmarshal(value.Pack(), &decoded) // It has been parsed already.
	return decoded
}

func named(name string) func(hujson.ObjectMember) bool {
	return func(m hujson.ObjectMember) bool { return m.Name.Value.(hujson.Literal).String() == name }
}

// member returns the last member with a name, which is the one that counts, and its index or -1.
func member(object *hujson.Object, name string) (hujson.ObjectMember, int) {
	for i, m := range slices.Backward(object.Members) {
		if named(name)(m) {
			return m, i
		}
	}
	return hujson.ObjectMember{}, -1
}

func (k key) restoreJSON(was, is *hujson.Object) (changed bool) {
	old, oldAt := member(was, k.names[0])
	edited, editedAt := member(is, k.names[0])
	if len(k.names) > 1 {
		before, ok := old.Value.Value.(*hujson.Object)
		if !ok {
			before = &hujson.Object{}
		}
		if after, ok := edited.Value.Value.(*hujson.Object); ok {
			return key{k.names[1:], k.freedom}.restoreJSON(before, after)
		}
	}
	if k.freedom.allows(decode(old.Value), decode(edited.Value)) {
		return false
	}
	// The space after the last value is what hujson writes a trailing comma for.
	trailingComma := len(is.Members) > 0 && is.Members[len(is.Members)-1].Value.AfterExtra != nil
	switch {
	case oldAt < 0:
		is.Members = slices.DeleteFunc(is.Members, named(k.names[0]))
	case editedAt < 0:
		is.Members = slices.Insert(is.Members, min(oldAt, len(is.Members)), old)
	default:
		is.Members[editedAt].Value.Value = old.Value.Value
	}
	if len(is.Members) > 0 && !trailingComma {
		is.Members[len(is.Members)-1].Value.AfterExtra = nil
	}
	return true
}
