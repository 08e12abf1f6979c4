package tasklist

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
)

// An outline is what the Markdown formats are made of: headings and boxes.
type outline struct {
	file
	sections []*section
	// boxes holds those that are not nested in another.
	boxes []*box
}

// A section runs from a heading to the next one of its level or above.
type section struct {
	node     *ast.Heading
	title    string
	parent   *section
	from, to int
}

// A box is a list item that starts with a check box.
type box struct {
	// state is what stands between the brackets.
	state string
	// starred is set for Kiro's "[ ]*".
	starred bool
	// label is the rest of the box's first line.
	label   string
	section *section
	nested  []*box
	// at is the offset of the state, and to is where the item ends.
	at, to int
}

var (
	frontMatter = regexp.MustCompile(`\A\s*---[ \t\r]*\n[\w-]+:(?s:.*?)\n---[ \t\r]*(?:\n|\z)`)
	boxStart    = regexp.MustCompile(`\A\[([ \x{a0}xX~/-]?)\](?:(\\?\*)\s|\s|[^(\[:])`)
)

func readOutline(f file) outline {
	// Text pasted from a page has no-break spaces. Two plain ones take the same room, so the offsets hold.
	source := bytes.ReplaceAll(f.text, []byte("\u00a0"), []byte("  "))
	for i := range frontMatter.Find(source) {
		source[i] = '\n'
	}
	// Only the blocks matter. Without link definitions, "[x]: text" stays in its item.
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	o := outline{file: f}
	o.walk(blocks.Parse(mdtext.NewReader(source)), len(source), nil)
	return o
}

// walk reads the children of a node that ends at an offset, inside a box or none.
func (o *outline) walk(node ast.Node, end int, within *box) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if child.Type() != ast.TypeBlock {
			continue
		}
		to := end
		if next := child.NextSibling(); next != nil && next.Pos() >= 0 {
			to = o.lineStart(next.Pos())
		}
		inner := within
		switch n := child.(type) {
		case *ast.Heading:
			if node.Kind() == ast.KindDocument {
				o.addSection(n)
			}
		case *ast.ListItem:
			inner = o.addBox(n, to, within)
		}
		o.walk(child, to, inner)
	}
}

func (o *outline) current() *section {
	if len(o.sections) == 0 {
		return nil
	}
	return o.sections[len(o.sections)-1]
}

func (o *outline) addSection(h *ast.Heading) {
	if h.Lines().Len() == 0 {
		return
	}
	line := h.Lines().At(0)
	title := plain(o.excerpt(line.Start, line.Stop))
	s := &section{node: h, title: title, parent: o.current(), from: o.lineStart(line.Start), to: len(o.text)}
	for s.parent != nil && s.parent.node.Level >= h.Level {
		s.parent.to = s.from
		s.parent = s.parent.parent
	}
	o.sections = append(o.sections, s)
}

// addBox records an item if it is a box, and returns the box that the item's children are nested in.
func (o *outline) addBox(item *ast.ListItem, to int, within *box) *box {
	first := item.FirstChild()
	if first == nil || first.IsRaw() || first.Lines().Len() == 0 {
		return within
	}
	line := first.Lines().At(0)
	m := boxStart.FindSubmatch(o.text[line.Start:line.Stop])
	if m == nil {
		return within
	}
	label := strings.TrimSpace(o.excerpt(line.Start+len("[]")+len(m[1])+len(m[2]), line.Stop))
	if label == "" {
		return within
	}
	b := &box{state: string(m[1]), starred: len(m[2]) > 0, label: label, section: o.current(), at: line.Start + 1, to: max(to, line.Stop)}
	if within == nil {
		o.boxes = append(o.boxes, b)
	} else {
		within.nested = append(within.nested, b)
	}
	return b
}

func (b *box) ticked() bool { return strings.EqualFold(b.state, "x") }

// givenUp reports whether the box is marked "[-]", which in Kiro's lists alone means that it is under way.
func (b *box) givenUp() bool { return b.state == "-" }

// flatten returns the boxes and all that are nested in them, in the file's order.
func flatten(boxes []*box) []*box {
	var all []*box
	for _, b := range boxes {
		all = append(append(all, b), flatten(b.nested)...)
	}
	return all
}

// marksOf returns the edits that tick or untick boxes.
func marksOf(boxes ...*box) marks {
	var m marks
	for _, b := range boxes {
		if b.ticked() {
			m.untick = append(m.untick, edit{b.at, b.at + 1, " "})
		} else {
			m.tick = append(m.tick, edit{b.at, b.at + len(b.state), "x"})
		}
	}
	return m
}

// entry makes a task of a box. The boxes that are nested in it are its criteria, and are ticked with it.
func (o outline) entry(b *box) entry {
	nested := slices.DeleteFunc(flatten(b.nested), func(n *box) bool { return n.starred })
	t := Task{
		Title: plain(b.label), Text: o.textOf(b), Criteria: labels(nested), Done: b.ticked(), Line: o.line(b.at),
		marks: marksOf(append(nested, b)...),
	}
	if b.section != nil {
		t.Section = b.section.title
	}
	return entry{Task: t}
}

// textOf returns a box's label and all that is under it, without the item's indentation.
func (o outline) textOf(b *box) string {
	lines := strings.Split(o.excerpt(b.at, b.to), "\n")
	lines[0] = b.label
	indent := b.at - 1 - o.lineStart(b.at)
	for i := 1; i < len(lines); i++ {
		blank := len(lines[i]) - len(strings.TrimLeft(lines[i], " \t"))
		lines[i] = lines[i][min(indent, blank):]
	}
	return withoutTicks(strings.Join(lines, "\n"))
}

var itemBox = regexp.MustCompile(`(?m)^([ \t>]*(?:[-*+]|\d+[.)])[ \t]+)\[[ \x{a0}xX~/-]?\]`)

// withoutTicks shows every box as open, so that ticking a task does not change its text.
func withoutTicks(text string) string { return itemBox.ReplaceAllString(text, "$1[ ]") }

func labels(boxes []*box) []string {
	var all []string
	for _, b := range boxes {
		all = append(all, b.label)
	}
	return all
}

var bold = regexp.MustCompile("`[^`]*`|\\*\\*([^*\\s/](?:[^*]*[^*\\s/])?)\\*\\*")

// plain drops the marks of bold text outside code, since a title also serves as a commit's subject.
func plain(line string) string {
	line = bold.ReplaceAllStringFunc(line, func(s string) string { return strings.Trim(s, "*") })
	return strings.Join(strings.Fields(line), " ")
}

// enclosing returns the nearest section, from s upwards, whose title matches.
func (s *section) enclosing(title *regexp.Regexp) *section {
	for s != nil && !title.MatchString(s.title) {
		s = s.parent
	}
	return s
}
