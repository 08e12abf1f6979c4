package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/markdown"
	"github.com/rondo/rondo/internal/text"
)

// card is the oldest of the agent's open requests. No option is chosen at first,
// so a key that was meant for the input can never grant anything.
type card struct {
	chat.Card
	options []option
	chosen  int
	// offset is the first row of the text that is shown. Its limit, most, and the
	// room for the text are as last drawn.
	offset, most, room int
}

const none = -1

type option struct {
	// key, typed alone, picks the option.
	key, label string
	allow      bool
	answer     string
	// explained sends what has been typed as the reason.
	explained bool
}

func newCard(c chat.Card) *card {
	var options []option
	switch c.Kind {
	case agent.Question:
		for i, choice := range c.Choices {
			key := strconv.Itoa(i + 1)
			if slices.ContainsFunc(c.Choices, isNumber) {
				key = "" // It could not be told from an answer.
			}
			options = append(options, option{key: key, label: choice, answer: choice})
		}
		options = append(options, option{label: "Skip the question"})
	case agent.Plan:
		options = []option{
			{key: "y", label: "Approve the plan", allow: true}, {key: "n", label: "Keep planning"}, {label: "Say what to change…", explained: true},
		}
	default:
		options = []option{{key: "y", label: "Allow", allow: true}, {key: "n", label: "Refuse"}, {label: "Refuse, and say why…", explained: true}}
	}
	return &card{Card: c, options: options, chosen: none}
}

func isNumber(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}

func (c *card) move(step int) {
	if c.chosen == none {
		c.chosen = min(-step, 0)
	}
	c.chosen = around(c.chosen+step, len(c.options))
}

// pick returns the option that Enter would take, and whether its key was typed.
func (c *card) pick(draft string) (o *option, typed bool) {
	draft = strings.ToLower(strings.TrimSpace(draft))
	i := slices.IndexFunc(c.options, func(o option) bool { return o.key != "" && o.key == draft })
	switch {
	case i >= 0:
		return &c.options[i], true
	case c.chosen == none:
		return nil, false
	}
	return &c.options[c.chosen], false
}

func (c *card) scroll(rows int) bool {
	before := c.offset
	c.offset = max(min(c.offset+rows, c.most), 0)
	return c.offset != before
}

func (c *card) rows(draft string, waiting, width, height int) []string {
	inner := width - boxInset
	picked, _ := c.pick(draft)
	var options []string
	for i := range c.options {
		o, mark, style := &c.options[i], "  ", plain
		if o == picked {
			mark, style = "› ", accent.Bold(true)
		}
		options = append(options, marked(style.Render(mark)+accent.Render(text.Pad(o.key, 1)+"  "), wrap(o.label, style, inner-5))...)
	}

	// The frame takes two rows, and one more stands between the text and the options.
	text, room, gap := draw(markdown.Request(c.Request, inner), plain, inner), max(height-len(options)-3, 1), ""
	c.most, c.room = max(len(text)-room, 0), room
	c.offset = min(c.offset, c.most)
	if c.most > 0 {
		gap = warn.Render(fmt.Sprintf("lines %d–%d of %d · pgup and pgdn scroll", c.offset+1, c.offset+room, len(text)))
		text = text[c.offset : c.offset+room]
	}
	title := markdown.RequestTitle(c.Request)
	if waiting > 1 {
		title += fmt.Sprintf(" · 1 of %d", waiting)
	}
	return box(title, slices.Concat(text, []string{gap}, options), warn, width)
}
