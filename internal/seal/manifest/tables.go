package manifest

import (
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/pelletier/go-toml/v2"
)

// format reads and writes tables. Comments and layout are lost on the way.
type format struct {
	decode func([]byte, any) error
	encode func(any) ([]byte, error)
}

var (
	tomlFormat = format{toml.Unmarshal, toml.Marshal}
	yamlFormat = format{yaml.Unmarshal, yaml.Marshal}
)

func (f format) restorer(find keyFinder) Restorer {
	return func(original, edited []byte) ([]byte, bool) {
		was, is := table{}, table{}
		if f.decode(original, &was) != nil || f.decode(edited, &is) != nil || is == nil {
			return nil, false
		}
		changed := false
		for _, k := range find(was, is) {
			changed = k.restore(was, is) || changed
		}
		if !changed {
			return edited, true
		}
		text, err := f.encode(is)
		return text, err == nil
	}
}

// restore gives the key in is the value that it has in was, unless it allows the edit.
func (k key) restore(was, is table) (changed bool) {
	name := k.names[0]
	if len(k.names) == 1 {
		if k.freedom.allows(was[name], is[name]) {
			return false
		}
		is[name] = was[name]
		if was[name] == nil {
			delete(is, name)
		}
		return true
	}
	rest := key{k.names[1:], k.freedom}
	// The tables of an array, such as [[bin]], are paired by position.
	if items, ok := is[name].([]any); ok {
		old, _ := was[name].([]any)
		for i, item := range items {
			var before table
			if i < len(old) {
				before, _ = old[i].(table)
			}
			if after, ok := item.(table); ok {
				changed = rest.restore(before, after) || changed
			}
		}
		return changed
	}
	before, _ := was[name].(table)
	after, ok := is[name].(table)
	if !ok {
		after = table{}
	}
	if !rest.restore(before, after) {
		return false
	}
	is[name] = after
	return true
}

// allows reports whether a key may go from one decoded value to another. Nil stands for a missing key.
func (f freedom) allows(was, is any) bool {
	if reflect.DeepEqual(was, is) {
		return true
	}
	before, wasList := was.([]any)
	after, isList := is.([]any)
	if f == locked || !isList || !wasList && (was != nil || f == mayGrowIfSet) {
		return false
	}
	missingFrom := func(list []any, item any) bool {
		return !slices.ContainsFunc(list, func(other any) bool { return reflect.DeepEqual(item, other) })
	}
	lost := slices.ContainsFunc(before, func(item any) bool { return missingFrom(after, item) })
	return !lost && !slices.ContainsFunc(after, func(item any) bool {
		pattern, _ := item.(string)
		return strings.HasPrefix(pattern, "!") && missingFrom(before, item)
	})
}
