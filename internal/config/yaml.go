package config

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/rondo/rondo/internal/fault"
)

// The parser's time grows faster than the number of keys and the depth of
// brackets, so both are bounded, far above real use.
const (
	maxTokens = 20_000
	maxDepth  = 20
)

// pastedSpace finds a no-break space in the indentation, or after a key or a
// dash. Web pages put them there, and YAML would take them as part of a value.
var pastedSpace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ -]*(?:[\w-]+: *)?\x{a0}`)
})

// document is a YAML file being read. It keeps the line of each key, so that a
// fault found later can still point at it.
type document struct {
	name  string
	lines map[string]int
	// comments holds those that share a line with a token.
	comments map[*token.Token]string
	// unsaved is set for text that is in no file, and so has no line to point at.
	unsaved bool
}

func newDocument(name string) *document { return &document{name: name, lines: map[string]int{}} }

// read lays text over the struct that target points to.
func (d *document) read(text string, target any) error {
	root, err := d.parse(text)
	if err != nil || root == nil {
		return err
	}
	return d.decode(root, "", reflect.ValueOf(target).Elem())
}

// parse returns the root node, or nil for a file with no settings.
func (d *document) parse(text string) (ast.Node, error) {
	if at := pastedSpace().FindStringIndex(text); at != nil {
		return nil, d.invalidAt(strings.Count(text[:at[0]], "\n")+1, "",
			"a no-break space stands where YAML needs a plain one; type the spaces again")
	}
	tokens := lexer.Tokenize(text)
	d.comments = trailingComments(tokens, text)
	if err := d.checkTokens(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if bad, ok := errors.AsType[yaml.Error](err); ok {
		return nil, d.invalidAt(bad.GetToken().Position.Line, "", "%s; %s", bad.GetMessage(), syntaxHint(bad.GetMessage()))
	} else if err != nil {
		return nil, fault.Invalid("", "%s: %v", d.name, err)
	}
	var root ast.Node
	for _, doc := range file.Docs {
		if doc.Body != nil && root != nil {
			return nil, d.invalidAt(lineOf(doc.Body), "", "a second YAML document starts here; remove the --- above it")
		}
		if doc.Body != nil {
			root = doc.Body
		}
	}
	return root, nil
}

func syntaxHint(message string) string {
	switch {
	case strings.Contains(message, "already defined"):
		return "give each key once, with a list for several values"
	case strings.Contains(message, "tab") || strings.Contains(message, "'\t'"):
		return "indent with spaces, not tabs"
	case strings.Contains(message, "`"):
		return "remove any Markdown fence, and quote a value that starts with a backtick"
	default:
		return `check the indentation, and quote a value that holds ": " or starts with a symbol`
	}
}

// checkTokens refuses tags, anchors and aliases. In these files they are nearly
// always a pattern or a cron line that lacks its quotes, which YAML would drop
// without a word.
func (d *document) checkTokens(tokens token.Tokens) error {
	if len(tokens) > maxTokens {
		return fault.Invalid("", "%s has too many settings: the limit is %d keys, values and marks", d.name, maxTokens)
	}
	depth := 0
	for _, t := range tokens {
		switch t.Type {
		case token.TagType, token.AliasType, token.AnchorType:
			mark := t.Value[:1]
			example := map[string]string{"!": "!keep.txt", "*": "*/5 * * * *", "&": "&more"}[mark]
			return d.invalidAt(t.Position.Line, "",
				"YAML gives a leading %s a meaning of its own; put the value in quotes, like %q", mark, example)
		case token.SequenceStartType, token.MappingStartType:
			depth++
			if depth > maxDepth {
				return d.invalidAt(t.Position.Line, "", "brackets are nested too deeply")
			}
		case token.SequenceEndType, token.MappingEndType:
			depth--
		default:
		}
	}
	return nil
}

func lineOf(n ast.Node) int { return n.GetToken().Position.Line }

func (d *document) invalidAt(line int, key, format string, args ...any) *fault.Error {
	if d.unsaved {
		return fault.Invalid(key, format, args...)
	}
	where := fmt.Sprintf("%s, line %d: ", d.name, line)
	if key != "" {
		where += key + ": "
	}
	return fault.Invalid("", "%s%s", where, fmt.Sprintf(format, args...))
}

func (d *document) invalid(key, format string, args ...any) *fault.Error {
	return d.invalidAt(d.lines[key], key, format, args...)
}

// locate adds the file and the line to an error about a setting.
func (d *document) locate(line int, err error) error { return d.invalidAt(line, "", "%v", err) }

func (d *document) require(ok bool, key, cause string) error {
	if ok {
		return nil
	}
	return d.invalid(key, "%s", cause)
}
