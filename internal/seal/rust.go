package seal

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Rust keeps unit tests in the file that they test, so a source file is locked
// in part, as a manifest is: its top-level items that exist only for tests.

// rustItem is a top-level item, with the space, comments and attributes before it.
type rustItem struct {
	text string
	// head is its code up to the first brace or semicolon, without attributes.
	head string
	test bool
}

// graftRust puts each original test item in the place of its namesake, so that
// a check of the formatting still passes.
func graftRust(original, edited []byte) ([]byte, verdict) {
	was, ok := rustItems(string(original))
	is, readable := rustItems(string(edited))
	if !ok {
		return nil, same // It did not compile, so none of its tests can be told apart.
	}
	if !readable {
		return nil, unreadable
	}
	tests := slices.DeleteFunc(was, func(item rustItem) bool { return !item.test })
	var text strings.Builder
	result := same
	for _, item := range is[:len(is)-1] {
		i := slices.IndexFunc(tests, func(old rustItem) bool { return old.head == item.head })
		if i >= 0 {
			if strings.TrimSpace(tests[i].text) != strings.TrimSpace(item.text) {
				item, result = tests[i], mended
			}
			tests = slices.Delete(tests, i, i+1)
		} else if item.test {
			item, result = rustItem{}, mended
		}
		text.WriteString(item.text)
	}
	for _, removed := range tests {
		text.WriteString(removed.text)
		result = mended
	}
	return []byte(text.String() + is[len(is)-1].text), result
}

var testAttribute = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^#\[(cfg\((all\()?test[,)]|(\w+::)*(rs)?test[\](])`)
})

// rustItems splits a file. The last item is whatever follows the others.
func rustItems(src string) (items []rustItem, ok bool) {
	var (
		item         rustItem
		code         strings.Builder // of the attribute or head in hand, without space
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
		}
		ends := depth == 0 && (c == '}' || c == ';')
		if depth == 0 && c == ']' && strings.HasPrefix(code.String(), "#") {
			item.test = item.test || testAttribute().MatchString(code.String())
			ends = strings.HasPrefix(code.String(), "#!") // That one belongs to the file.
			code.Reset()
		}
		// The brace of "use a::{b, c};" is not the end.
		if ends && (c != '}' || !strings.HasPrefix(src[i+1:], ";")) {
			item.text = src[start : i+1]
			items, item, start = append(items, item), rustItem{}, i+1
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
				open, n = open+1, n+1
			} else if strings.HasPrefix(rest[n:], "*/") {
				open, n = open-1, n+1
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
