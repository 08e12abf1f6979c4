package inline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// rustDoc is the documentation of one item.
type rustDoc struct {
	// parts are its comments and doc attributes, as if written before the item.
	parts []string
	rustPlace
}

// rustPlace is what decides whether rustdoc finds an item: the conditions on it
// and around it, and the first word of it and of each item around it.
type rustPlace struct{ conditions, words []string }

func (p rustPlace) within(outer rustPlace) rustPlace {
	return rustPlace{slices.Concat(outer.conditions, p.conditions), slices.Concat(outer.words, p.words)}
}

// restoreRustDocs adds each original doc test that is not there as it was. A doc
// test is a crate of its own, so it runs the same from the end of the file, and
// whatever became of its item.
func restoreRustDocs(original, edited string) (string, outcome) {
	kept := map[string]bool{}
	for _, doc := range rustDocs(edited) {
		for _, test := range doc.tests() {
			kept[test] = true
		}
	}
	var added strings.Builder
	for i, doc := range rustDocs(original) {
		if !slices.ContainsFunc(doc.tests(), func(test string) bool { return !kept[test] }) {
			continue
		}
		if slices.Contains(doc.words, "macro_rules") && len(doc.words) > 1 {
			return "", unreadable // It means something only where the macro is used.
		}
		lines := slices.Concat(doc.parts, doc.conditions, []string{"#[cfg(doctest)]"})
		fmt.Fprintf(&added, "\n%s\nstruct SealedDocTest%d;\n", strings.Join(lines, "\n"), i)
	}
	if added.Len() == 0 {
		return edited, unchanged
	}
	return edited + added.String(), restored
}

// tests returns a key for each of its doc tests.
func (d rustDoc) tests() []string {
	var lines []string
	attributes := ""
	for _, part := range d.parts {
		switch {
		case strings.HasPrefix(part, "#"):
			attributes += part
		case strings.HasPrefix(part, "//"):
			lines = append(lines, strings.TrimPrefix(part[len("///"):], " "))
		default:
			for line := range strings.SplitSeq(strings.TrimSuffix(part[len("/**"):], "*/"), "\n") {
				lines = append(lines, strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), "*"), " "))
			}
		}
	}
	tests := rustBlocks([]byte(strings.Join(lines, "\n") + "\n"))
	if strings.Contains(attributes, "```") || strings.Contains(attributes, "include_str!") {
		tests = append(tests, strings.Join(lines, "\n"))
	}
	for i := range tests {
		tests[i] = fmt.Sprint(d.rustPlace, attributes, tests[i])
	}
	return tests
}

var (
	rustAttribute = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^#\[\s*(?:(cfg)\s*\(|(?:cfg_attr\b(?s:.*))?\bdoc\s*=)`)
	})
	rustFirstWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:pub\b\s*(?:\([^)]*\))?\s*)?(\w*)`)
	})
)

// maxRustDepth bounds the nesting that is told apart.
const maxRustDepth = 64

// rustDocs returns the documentation in a file, at any depth.
func rustDocs(src string) (docs []rustDoc) {
	var (
		// scopes holds the file and each open brace, with its inner documentation.
		scopes = []rustDoc{{}}
		// next gathers what is said before an item, and item is the one being read.
		next rustDoc
		item rustPlace
	)
	for i := 0; i < len(src); i++ {
		scope := &scopes[len(scopes)-1]
		if n := max(rustLiteral(src, i), rustAttributeAt(src, i)); n > 0 {
			piece, to := strings.TrimRight(src[i:i+n], "\r"), &next
			if outer, inner := asOuter(piece); inner {
				piece, to = outer, scope
			}
			to.note(piece)
			i += n - 1
			continue
		}
		c := src[i]
		if c > ' ' && (item.words == nil || next.parts != nil || next.conditions != nil) {
			next.words = rustFirstWord().FindStringSubmatch(src[i:])[1:]
			item = next.rustPlace
			next.rustPlace = next.within(scope.rustPlace)
			if next.parts != nil {
				docs = append(docs, next)
			}
			next = rustDoc{}
		}
		switch {
		case c == '{' && len(scopes) < maxRustDepth:
			scopes = append(scopes, rustDoc{rustPlace: item.within(scope.rustPlace)})
		case c == '}' && len(scopes) > 1:
			if scope.parts != nil {
				docs = append(docs, *scope)
			}
			scopes = scopes[:len(scopes)-1]
		case c != ';':
			continue
		}
		item = rustPlace{}
	}
	return append(docs, scopes[0])
}

// note takes in a comment or an attribute, if it is documentation or a condition.
func (d *rustDoc) note(piece string) {
	switch attribute := rustAttribute().FindStringSubmatch(piece); {
	case attribute != nil && attribute[1] == "cfg":
		d.conditions = append(d.conditions, piece)
	case attribute != nil,
		strings.HasPrefix(piece, "///") && !strings.HasPrefix(piece, "////"),
		strings.HasPrefix(piece, "/**") && !strings.HasPrefix(piece, "/***") && piece != "/**/":
		d.parts = append(d.parts, piece)
	}
}

// asOuter rewrites what is said inside an item as it would be said before it.
func asOuter(piece string) (outer string, wasInner bool) {
	for inner, outer := range map[string]string{"//!": "///", "/*!": "/**", "#![": "#["} {
		if rest, ok := strings.CutPrefix(piece, inner); ok {
			return outer + rest, true
		}
	}
	return piece, false
}

// rustAttributeAt returns the length of the attribute at src[start], or 0.
func rustAttributeAt(src string, start int) int {
	if !strings.HasPrefix(src[start:], "#[") && !strings.HasPrefix(src[start:], "#![") {
		return 0
	}
	for i, depth := start, 0; i < len(src); i += max(1, rustLiteral(src, i)) {
		switch src[i] {
		case '[':
			depth++
		case ']':
			depth--
			if depth == 0 {
				return i + 1 - start
			}
		}
	}
	return len(src) - start
}

var (
	blockParser = sync.OnceValue(func() parser.Parser {
		return parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	})
	// A block is Rust if it says so, or says nothing but how to test it.
	rustInfo = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\brust\b|^(\W|should_panic|no_run|compile_fail|test_harness|standalone_crate|edition\d+|E\d+|ignore-[\w-]+)*$`)
	})
)

// rustBlocks returns the code blocks of a Markdown text that rustdoc takes for Rust.
func rustBlocks(markdown []byte) (blocks []string) {
	_ = ast.Walk(blockParser().Parse(text.NewReader(markdown)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		info := ""
		fenced, isFenced := node.(*ast.FencedCodeBlock)
		if isFenced && fenced.Info != nil {
			info = string(fenced.Info.Value(markdown))
		}
		if entering && (isFenced || node.Kind() == ast.KindCodeBlock) && rustInfo().MatchString(info) {
			blocks = append(blocks, info+"\n"+string(node.Lines().Value(markdown)))
		}
		return ast.WalkContinue, nil
	})
	return blocks
}
