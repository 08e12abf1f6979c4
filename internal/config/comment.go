package config

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// YAML takes " #" in an unquoted value as the start of a comment, and so turns "The fix for #12 is complete" into
// "The fix for". This file tells such a cut from a real comment.

// trailingComments maps each token that has a comment after it on its line to the text behind the #.
func trailingComments(tokens token.Tokens, source string) map[*token.Token]string {
	lines := strings.Split(source, "\n")
	comments := map[*token.Token]string{}
	for i, t := range tokens {
		if i == 0 || t.Type != token.CommentType || t.Position.Line > len(lines) {
			continue
		}
		if !strings.HasPrefix(strings.TrimSpace(lines[t.Position.Line-1]), "#") {
			comments[tokens[i-1]] = t.Value
		}
	}
	return comments
}

// freeTextKeys are those of sentences and regular expressions, in which even "# " can be part of the value.
var freeTextKeys = []string{"name", "judge", "manual", "about", "expect", "pick", "limit_patterns"}

// oneWordKeys end the keys of values that hold no space, so that whatever follows one is a comment.
var oneWordKeys = []string{"agent", "model", "effort", "permission", "tz", "from", "pool", "url", "api", "address", "token", "api_key"}

// isCut reports whether a comment is likely to be the rest of the value before it.
func isCut(key, value, comment string) bool {
	name := key[strings.LastIndexByte(key, '.')+1:]
	isOneWord := slices.ContainsFunc(oneWordKeys, func(end string) bool { return strings.HasSuffix(name, end) })
	switch {
	case strings.TrimSpace(comment) == "" && !hasOpenQuote(value):
		return false
	case isOneWord && !strings.Contains(value, " "):
		return false
	case value != "" && slices.Contains(freeTextKeys, name):
		return true
	}
	return !strings.HasPrefix(comment, " ") || hasOpenQuote(value)
}

// hasOpenQuote reports whether a shell line ends inside quotes.
func hasOpenQuote(line string) bool {
	var open byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && open != '\'':
			i++
		case c == open:
			open = 0
		case open == 0 && (c == '\'' || c == '"'):
			open = c
		}
	}
	return open != 0
}

// checkUncut refuses a text value that a # has cut short. Its error quotes nothing, since the value can be a secret.
func (d *document) checkUncut(n ast.Node, key string) error {
	t, value := n.GetToken(), ""
	switch n := n.(type) {
	case *ast.MappingValueNode:
		t = n.Start // The entry has no value, so the comment follows its colon.
	case *ast.LiteralNode:
		return nil
	default:
		value = t.Value
	}
	comment, found := d.comments[t]
	if !found || t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType || !isCut(key, value, comment) {
		return nil
	}
	return d.invalidAt(t.Position.Line, key,
		"YAML drops everything from the # on; put the value in quotes, or move the comment to a line of its own")
}
