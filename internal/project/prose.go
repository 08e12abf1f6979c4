package project

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"

	"github.com/rondo/rondo/internal/transcript"
)

// Forges act on what they find in commit messages and pull requests. This file
// rewrites an agent's Markdown so that it can only be read.

var (
	// issueOrMention matches the start of "#12", "GH-12", a link to an issue, and "@name".
	issueOrMention = regexp.MustCompile(`(?i)(#|\bGH-|/issues/|/pull/|/merge_requests/|/work_items/)(\d)|((?:\B|_)@)(\w)`)
	skipCI         = regexp.MustCompile(`(?i)\[((?:skip|no)[ _-]\w+|ci[ _-]skip|actions skip)\]`)
	creditTrailer  = regexp.MustCompile(`(?i)\b(\w+-by):`)
	// slashCommand matches the start of a line that a bot would take for an order, such as "/approve".
	slashCommand = regexp.MustCompile(`^/`)
)

// inert breaks up whatever would close an issue, notify someone, skip the
// project's CI or give credit to someone.
func inert(s string) string {
	s = issueOrMention.ReplaceAllString(s, "$1$3 $2$4")
	s = skipCI.ReplaceAllString(s, "($1)")
	return creditTrailer.ReplaceAllString(s, "$1")
}

// oneLine removes escape codes and line breaks.
func oneLine(s string) string { return strings.Join(strings.Fields(transcript.Safe(s)), " ") }

type blockKind int

const (
	paragraph blockKind = iota
	heading
	listItem
	quotation
	code
)

// block is a piece of a Markdown text. Only code has line breaks in it.
type block struct {
	kind blockKind
	text string
}

// blocksOf flattens Markdown to a list of blocks, with no escape codes.
func blocksOf(markdown string) []block {
	source := []byte(transcript.Safe(markdown))
	root := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(gmtext.NewReader(source))
	var blocks []block
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || n.Type() != ast.TypeBlock || n.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		b := block{kindOf(n), strings.TrimRight(string(n.Lines().Value(source)), "\n")}
		if b.kind != code {
			b.text = oneLine(b.text)
		}
		blocks = append(blocks, b)
		return ast.WalkSkipChildren, nil
	})
	return blocks
}

func kindOf(n ast.Node) blockKind {
	if n.Kind() == ast.KindCodeBlock || n.Kind() == ast.KindFencedCodeBlock {
		return code
	}
	for above := n; above != nil; above = above.Parent() {
		if above.Kind() == ast.KindBlockquote {
			return quotation
		}
	}
	switch {
	case n.Kind() == ast.KindHeading:
		return heading
	case n.Parent().Kind() == ast.KindListItem:
		return listItem
	}
	return paragraph
}

// joinBlocks puts a blank line between blocks, except between the items of a list.
func joinBlocks(blocks []block, render func(block) string) string {
	var b strings.Builder
	for i, each := range blocks {
		if i > 0 && (each.kind != listItem || blocks[i-1].kind != listItem) {
			b.WriteString("\n")
		}
		b.WriteString(render(each) + "\n")
	}
	return strings.TrimSuffix(b.String(), "\n")
}

var bold = regexp.MustCompile(`\B\*\*(\S(?:.*?\S)?)\*\*\B`)

// plain renders a block for a commit message.
func (b block) plain() string {
	if b.kind == code {
		return indent(inert(b.text))
	}
	words := inert(bold.ReplaceAllString(b.text, "$1"))
	switch b.kind {
	case heading:
		return wrap(strings.TrimRight(words, ":")+":", "", "")
	case listItem:
		return wrap(words, "- ", "  ")
	default:
		return wrap(words, "", "")
	}
}

// markdown renders a block for a pull request.
func (b block) markdown() string {
	switch b.kind {
	case code:
		fence := "```"
		for strings.Contains(b.text, fence) {
			fence += fence
		}
		return fence + "\n" + inert(b.text) + "\n" + fence
	case heading:
		return "### " + escapeMarkdown(b.text)
	case listItem:
		return "- " + escapeMarkdown(b.text)
	case quotation:
		return "> " + escapeMarkdown(b.text)
	default:
		return slashCommand.ReplaceAllString(escapeMarkdown(b.text), `\$0`)
	}
}

// markup matches a span of code, or else what could start a checkbox, a link,
// an image, HTML or an entity.
var markup = regexp.MustCompile("`[^`]+`|[`\\\\<&]|" + `\[[ xX]\]|\][(:]`)

var markupEscaper = strings.NewReplacer("`", "\\`", `\`, `\\`, "<", `\<`, "&", `\&`, "[", `\[`, "]", `\]`)

// escapeMarkdown keeps one line's emphasis and spans of code, and no other markup.
func escapeMarkdown(line string) string {
	return markup.ReplaceAllStringFunc(inert(line), func(match string) string {
		if len(match) > 1 && match[0] == '`' {
			return match
		}
		return markupEscaper.Replace(match)
	})
}

func indent(lines string) string { return "    " + strings.ReplaceAll(lines, "\n", "\n    ") }

// lineWidth is git's custom for a subject and for the lines of a body.
const lineWidth = 72

// wrap breaks words into lines. The first starts with first, and the others with rest.
func wrap(words, first, rest string) string {
	var lines []string
	prefix, line := first, ""
	for word := range strings.FieldsSeq(words) {
		// When a commit is reworded, git drops a line that starts with "#".
		if line != "" && word[0] != '#' && utf8.RuneCountInString(prefix+line+" "+word) > lineWidth {
			lines = append(lines, prefix+line)
			prefix, line = rest, ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	return strings.Join(append(lines, prefix+line), "\n")
}
