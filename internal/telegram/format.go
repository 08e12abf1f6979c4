package telegram

import (
	"strings"
	"unicode/utf16"

	"github.com/rondo/rondo/internal/markdown"
)

const (
	// maxMessage is the Bot API's limit, in UTF-16 units of the text without its tags.
	maxMessage = 4096
	// phoneWidth is about as many columns of a table as a phone shows.
	phoneWidth = 40
)

// format turns lines into as many messages as they need, in Telegram's HTML. A
// message ends between lines, or inside one that no message could hold.
func format(lines []markdown.Line) []string {
	var d draft
	for _, line := range lines {
		spans, size := append([]markdown.Span{{Text: line.Lead}}, line.Spans...), 1
		for _, s := range spans {
			size += units(s.Text)
		}
		if d.size+size > maxMessage && (size <= maxMessage || d.size >= maxMessage/2) {
			d.flush()
		}
		d.newLine(line.Fixed)
		for _, s := range spans {
			d.write(s)
		}
	}
	d.flush()
	return d.messages
}

// draft is the message being filled, after those that are full.
type draft struct {
	messages     []string
	html         strings.Builder
	size         int
	pre, visible bool
}

func (d *draft) newLine(fixed bool) {
	if d.pre && !fixed {
		d.html.WriteString("</pre>")
	}
	if d.size > 0 {
		d.html.WriteString("\n")
		d.size++
	}
	if fixed && !d.pre {
		d.html.WriteString("<pre>")
	}
	d.pre = fixed
}

func (d *draft) write(s markdown.Span) {
	for rest := s.Text; rest != ""; {
		var part string
		part, rest = cut(rest, maxMessage-d.size)
		d.size += units(part)
		d.visible = d.visible || strings.TrimSpace(part) != ""
		d.html.WriteString(d.tagged(part, s.Style))
		if fixed := d.pre; rest != "" {
			d.flush()
			d.newLine(fixed)
		}
	}
}

// tagged escapes text and gives it its style. Code takes no other: Telegram forbids it.
func (d *draft) tagged(text string, style markdown.Style) string {
	text = escape(text)
	if d.pre || text == "" {
		return text
	}
	if style&markdown.Code != 0 {
		return "<code>" + text + "</code>"
	}
	for _, t := range tags {
		if style&t.styles != 0 {
			text = "<" + t.name + ">" + text + "</" + t.name + ">"
		}
	}
	return text
}

var tags = []struct {
	styles markdown.Style
	name   string
}{{markdown.Bold | markdown.Heading, "b"}, {markdown.Italic, "i"}, {markdown.Struck, "s"}}

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// flush ends the message. One that is all blank is dropped, as Telegram would refuse it.
func (d *draft) flush() {
	if d.pre {
		d.html.WriteString("</pre>")
	}
	if d.visible {
		d.messages = append(d.messages, d.html.String())
	}
	*d = draft{messages: d.messages}
}

// cut splits off as much text as fits in room, after a space if there is one.
func cut(text string, room int) (part, rest string) {
	for i, r := range text {
		room -= utf16.RuneLen(r)
		if room < 0 {
			if space := strings.LastIndexByte(text[:i], ' '); space > i/2 {
				i = space + 1
			}
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func units(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}
