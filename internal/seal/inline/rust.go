package inline

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// rustItem is an item of a module, with the space, comments and attributes before it.
type rustItem struct {
	text string
	// head is its code up to the first brace or semicolon, without attributes.
	head string
	// body is where the inside of its braces starts in text.
	body       int
	conditions string
	test       bool
}

func restoreRust(original, edited []byte) ([]byte, outcome) {
	if _, ok := rustItems(string(original)); !ok {
		return nil, unchanged // It did not compile, so none of its tests can be told apart.
	}
	text, ofItems := restoreRustItems(string(original), string(edited), 0)
	text, ofDocs := restoreRustDocs(string(original), text)
	return []byte(text), max(ofItems, ofDocs)
}

// restoreRustItems puts each original test item in the place of the one with its name, so
// that a check of the formatting still passes.
func restoreRustItems(original, edited string, depth int) (string, outcome) {
	was, _ := rustItems(original)
	is, readable := rustItems(edited)
	if !readable || depth > maxRustDepth {
		return "", unreadable
	}
	tests := slices.DeleteFunc(was, func(item rustItem) bool { return !item.test && !item.holdsTests() })
	var text strings.Builder
	result := unchanged
	for _, item := range is[:len(is)-1] {
		kept, change := item.text, unchanged
		if i := slices.IndexFunc(tests, func(old rustItem) bool { return old.head == item.head }); i >= 0 {
			kept, change = tests[i].restoreIn(item, depth)
			tests = slices.Delete(tests, i, i+1)
		} else if item.test {
			kept, change = "", restored
		}
		text.WriteString(kept)
		result = max(result, change)
	}
	first := ""
	for _, removed := range tests {
		result = max(result, restored)
		if strings.HasPrefix(removed.head, "#!") {
			first += removed.text + "\n"
		} else {
			text.WriteString(removed.text)
		}
	}
	return first + text.String() + is[len(is)-1].text, result
}

// restoreIn returns an edited version of the item with its tests put back.
func (item rustItem) restoreIn(edited rustItem, depth int) (string, outcome) {
	switch {
	case strings.TrimSpace(item.text) == strings.TrimSpace(edited.text):
		return edited.text, unchanged
	case item.test || item.conditions != edited.conditions || !strings.HasSuffix(edited.text, "}"):
		return item.text, restored
	}
	inside, result := restoreRustItems(item.inside(), edited.inside(), depth+1)
	return edited.text[:edited.body] + inside + "}", result
}

func (item rustItem) inside() string { return item.text[item.body : len(item.text)-1] }

var (
	// The attributes that make an item a test, or that can switch tests off.
	testAttribute = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^#\[(cfg\((all\()?test[,)]|cfg\(.*(doctest|not\(doc\))|(\w+::)*(rs)?test[\](])|^#!\[(cfg\(|doc\(test\()`)
	})
	inlineModule = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(pub(\(.*\))?)?mod\w+\{$`) })
)

// holdsTests reports whether the item is an inline module with a test in it.
func (item rustItem) holdsTests() bool {
	if !inlineModule().MatchString(item.head) || !strings.HasSuffix(item.text, "}") {
		return false
	}
	items, _ := rustItems(item.inside())
	return slices.ContainsFunc(items, func(inner rustItem) bool { return inner.test || inner.holdsTests() })
}

// rustItems splits a file. The last item is whatever follows the others.
func rustItems(src string) (items []rustItem, ok bool) {
	var (
		item         rustItem
		code         strings.Builder // of the attribute or head that is being read, without space
		start, depth int
	)
	for i := 0; i < len(src); i++ {
		if n := rustLiteral(src, i); n > 0 {
			i += n - 1
			continue
		}
		c := src[i]
		if c > ' ' && item.head == "" {
			code.WriteByte(c)
		}
		if strings.IndexByte("([{", c) >= 0 {
			depth++
		} else if strings.IndexByte(")]}", c) >= 0 {
			depth--
		}
		if item.head == "" && (c == '{' && depth == 1 || c == ';' && depth == 0) {
			item.head = code.String()
			item.body = i + 1 - start
		}
		ends := depth == 0 && (c == '}' || c == ';')
		if depth == 0 && c == ']' && strings.HasPrefix(code.String(), "#") {
			item.test = item.test || testAttribute().MatchString(code.String())
			if strings.HasPrefix(code.String(), "#[cfg(") {
				item.conditions += code.String()
			}
			// An inner attribute belongs to the module, and is an item by itself.
			ends = strings.HasPrefix(code.String(), "#!")
			if ends {
				item.head = code.String()
			}
			code.Reset()
		}
		// The brace of "use a::{b, c};" is not the end.
		if ends && (c != '}' || !strings.HasPrefix(src[i+1:], ";")) {
			item.text = src[start : i+1]
			items = append(items, item)
			item = rustItem{}
			start = i + 1
			code.Reset()
		}
	}
	return append(items, rustItem{text: src[start:]}), depth == 0
}

var rustToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(//.*|"(\\(?s:.)|[^"\\])*"|'(\\.[^']*|[^'\\])')`)
})

// rustLiteral returns the length of the comment, string or character at src[i],
// in which brackets mean nothing, or 0 if there is none.
func rustLiteral(src string, i int) int {
	rest := src[i:]
	switch {
	case strings.HasPrefix(rest, "/*"):
		n := 2
		for open := 1; open > 0 && n < len(rest); n++ {
			if strings.HasPrefix(rest[n:], "/*") {
				open++
				n++
			} else if strings.HasPrefix(rest[n:], "*/") {
				open--
				n++
			}
		}
		return n
	case rest[0] == 'r':
		quoted := strings.TrimLeft(rest[1:], "#")
		if !strings.HasPrefix(quoted, `"`) {
			return 0
		}
		_, after, _ := strings.Cut(quoted[1:], `"`+rest[1:len(rest)-len(quoted)])
		return len(rest) - len(after)
	case strings.IndexByte(`/"'`, rest[0]) >= 0:
		return len(rustToken().FindString(rest))
	}
	return 0
}
