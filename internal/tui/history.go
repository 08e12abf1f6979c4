package tui

import (
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/transcript"
)

// maxOutput is how much of the end of a tool's output is kept.
const maxOutput = 8 << 10

// history is the conversation so far. Only the blocks on the screen are drawn,
// so a frame costs the same however long it is.
type history struct {
	blocks []*block
	// open holds the tool calls that have not ended, by ID.
	open         map[string]*block
	drawSettings drawSettings
	// top is the first row shown, or nil to follow the end.
	top *position
}

// position is a row of a block. It holds still while the conversation grows.
type position struct{ block, row int }

func (h *history) add(entries []transcript.Entry) {
	for _, e := range transcript.Join(entries) {
		call, last := h.open[e.ID], &block{}
		if len(h.blocks) > 0 {
			last = h.blocks[len(h.blocks)-1]
		}
		switch {
		case e.Kind == transcript.Spent:
		case e.Kind == transcript.Output && call != nil:
			call.output += e.Text
			call.output, call.rows = call.output[max(len(call.output)-maxOutput, 0):], nil
		case e.Kind == transcript.ToolEnd && call != nil:
			if strings.TrimSpace(call.output) == "" {
				call.output = e.Text
			}
			call.ended = true
			call.Failed = e.Failed
			call.rows = nil
			delete(h.open, e.ID)
		case e.Kind == transcript.ToolEnd:
		case e.Kind == transcript.Tool && call != nil:
			call.Text, call.rows = e.Text, nil
		case e.Kind.Streams() && e.Kind == last.Kind && e.ID == last.ID:
			last.Text, last.rows = last.Text+e.Text, nil
		default:
			h.start(&block{Entry: e, close: e.Kind == last.Kind && (e.Kind == transcript.Tool || e.Kind == transcript.Notice)})
		}
	}
}

func (h *history) start(b *block) {
	h.blocks = append(h.blocks, b)
	if h.open == nil || b.Kind == transcript.Prompt {
		h.open = map[string]*block{} // An agent may use an ID again in its next turn.
	}
	if b.Kind == transcript.Tool {
		h.open[b.ID] = b
	}
}

// addEarlier puts entries ahead of those held, and keeps the screen where it is.
func (h *history) addEarlier(entries []transcript.Entry) {
	var earlier history
	earlier.add(entries)
	if n := len(earlier.blocks) - 1; n >= 0 && len(h.blocks) > 0 {
		if last, first := earlier.blocks[n], h.blocks[0]; last.Kind.Streams() && last.Kind == first.Kind && last.ID == first.ID {
			first.Text = last.Text + first.Text
			first.rows = nil
			earlier.blocks = earlier.blocks[:n]
		}
	}
	h.blocks = slices.Concat(earlier.blocks, h.blocks)
	if h.top != nil {
		h.top.block += len(earlier.blocks)
	}
}

func (h *history) rows(block int) []string { return h.blocks[block].drawn(h.drawSettings) }

// step returns the place some rows further on, or back, and stops at either end.
func (h *history) step(p position, rows int) position {
	for p.row += rows; p.row < 0 && p.block > 0; {
		p.block--
		p.row += len(h.rows(p.block))
	}
	for p.block < len(h.blocks) && p.row >= len(h.rows(p.block)) {
		p = position{p.block + 1, p.row - len(h.rows(p.block))}
	}
	return position{p.block, max(p.row, 0)}
}

func (h *history) first(height int) position {
	if h.top == nil {
		return h.step(position{block: len(h.blocks)}, -height)
	}
	return position{h.top.block, max(min(h.top.row, len(h.rows(h.top.block))-1), 0)}
}

// scroll moves the screen by some rows. At the end it follows again.
func (h *history) scroll(rows, height int) {
	top := h.step(h.first(height), rows)
	h.top = &top
	if h.step(top, height).block == len(h.blocks) {
		h.top = nil
	}
}

// view returns at most height rows.
func (h *history) view(height int) (rows []string) {
	for p := h.first(height); p.block < len(h.blocks) && len(rows) < height; p = (position{block: p.block + 1}) {
		more := h.rows(p.block)[p.row:]
		rows = append(rows, more[:min(len(more), height-len(rows))]...)
	}
	return rows
}
