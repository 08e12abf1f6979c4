package inline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// pythonDoc is a docstring, at src[start:end].
type pythonDoc struct {
	// owner is a dotted name, with the number of later definitions that replace it.
	owner      string
	start, end int
}

// restorePython puts back each docstring whose examples have changed. If it has no
// place any more, it gets a function of its own: a doctest sees only the names
// of its module, so it runs the same from there.
func restorePython(original, edited []byte) ([]byte, outcome) {
	was, is := string(original), string(edited)
	docs := pythonDocs(was)
	lost := map[string]string{}
	for _, doc := range docs {
		if text := was[doc.start:doc.end]; len(pythonExamples(unquoted(text))) > 0 {
			lost[doc.owner] = text
		}
	}
	var text strings.Builder
	copied := 0
	for _, doc := range pythonDocs(is) {
		if old, ok := lost[doc.owner]; ok && !keepsExamples(unquoted(old), unquoted(is[doc.start:doc.end])) {
			text.WriteString(is[copied:doc.start] + old)
			copied = doc.end
		}
		delete(lost, doc.owner)
	}
	if copied == 0 && len(lost) == 0 {
		return nil, unchanged
	}
	// A module that tests itself does so in its last lines.
	head, main := text.String()+is[copied:], ""
	if at := strings.LastIndex(head, "\nif __name__"); at >= 0 && len(lost) > 0 {
		head, main = head[:at], "\n"+head[at:]
	}
	parts := []string{head}
	for i, doc := range docs {
		if old, ok := lost[doc.owner]; ok {
			indent := was[strings.LastIndexByte(was[:doc.start], '\n')+1 : doc.start]
			parts[0] = strings.TrimRight(head, "\r\n") + "\n"
			old = strings.ReplaceAll(strings.ReplaceAll(old, "\n"+indent, "\n    "), "\n    \n", "\n\n")
			parts = append(parts, fmt.Sprintf("def _sealed_doctest_%d() -> None:\n    %s\n", i, old))
		}
	}
	return []byte(strings.Join(parts, "\n\n") + main), restored
}

// unquoted returns the inside of a string.
func unquoted(literal string) string {
	text := strings.TrimLeft(literal, "rRuU")
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	return strings.TrimSuffix(text[len(quote):], quote)
}

// keepsExamples reports whether an edit has left a text's examples as they were.
// More may follow them, but one before them could change what they mean.
func keepsExamples(original, edited string) bool {
	was, is := pythonExamples(original), pythonExamples(edited)
	return len(is) >= len(was) && slices.Equal(was, is[:len(was)])
}

// pythonExamples returns what doctest reads: the lines from each prompt up to the
// next, or to a blank one, less the prompt's indentation.
func pythonExamples(text string) (examples []string) {
	var example strings.Builder
	indent := ""
	for line := range strings.SplitSeq(text+"\n", "\n") {
		bare := strings.TrimLeft(line, " \t\r")
		prompt := strings.HasPrefix(bare, ">>>")
		if example.Len() > 0 && (prompt || bare == "") {
			examples = append(examples, example.String())
			example.Reset()
		}
		if prompt {
			indent = line[:len(line)-len(bare)]
		}
		if prompt || example.Len() > 0 {
			example.WriteString(strings.TrimSuffix(strings.TrimPrefix(line, indent), "\r") + "\n")
		}
	}
	return examples
}

var (
	// A token is a string, a comment, a joined line or a single character.
	pythonToken = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?s:[rRuU]?("""(\\.|[^\\])*?("""|$)|'''(\\.|[^\\])*?('''|$)|` +
			`"(\\.|[^\\"\n])*"?|'(\\.|[^\\'\n])*'?)|#[^\n]*|\\\r?\n|\w+|.)`)
	})
	pythonDefinition = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:async\s+def|def|class)\s+([\w\pL]+)`)
	})
)

// pythonDocs returns the docstrings of a module and of its classes and functions.
func pythonDocs(src string) (docs []pythonDoc) {
	type scope struct {
		name   string
		indent int
	}
	var (
		scopes  = []scope{{indent: -1}}
		defined = map[string]int{}
		ordinal []int
		// opening is set until a scope has a statement, and fresh until a line has one.
		opening, fresh  = true, true
		lineAt, bracket int
	)
	for i := 0; i < len(src); {
		token := pythonToken().FindString(src[i:])
		switch c := token[0]; {
		case c == '\n' && bracket == 0:
			fresh = true
			lineAt = i + 1
		case c <= ' ' || c == '#':
		case fresh:
			for scopes[len(scopes)-1].indent >= i-lineAt {
				scopes = scopes[:len(scopes)-1]
				opening = false
			}
			owner := scopes[len(scopes)-1].name
			if opening && strings.ContainsAny(token, `"'`) {
				docs = append(docs, pythonDoc{owner, i, i + len(token)})
				ordinal = append(ordinal, defined[owner])
			}
			definition := pythonDefinition().FindStringSubmatch(src[i:])
			fresh = false
			opening = definition != nil
			if opening {
				owner += "." + definition[1]
				scopes = append(scopes, scope{owner, i - lineAt})
				defined[owner]++
			}
		}
		bracket += strings.Count("([{", token) - strings.Count(")]}", token)
		i += len(token)
	}
	for i := range docs {
		docs[i].owner += fmt.Sprint(" ", defined[docs[i].owner]-ordinal[i])
	}
	return docs
}
