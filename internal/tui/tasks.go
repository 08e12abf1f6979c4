package tui

import (
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/text"
)

const stopLabel = " Stop loop "

func stopButton() string { return bad.Reverse(true).Render(stopLabel) }

// tasks draws the panel of a chat's loop. Its first row inside the frame ends in "Stop loop".
func tasks(l rules.ChatLoop, now time.Time, width int) []string {
	inner := width - boxInset
	facts := l.Cadence() + " · " + text.Count(l.Ticks, "tick") + " · ends " + clock(l.Ends, now)
	status, style := l.Status(now), plain
	if l.Paused != "" {
		style = warn
	} else if l.Next.After(now) {
		status += ", at " + clock(l.Next, now)
	}
	if l.Reason != "" && l.Paused == "" {
		status += ": " + l.Reason
	}
	rows := []string{
		justify(accent.Render("↻ ")+bold.Render(oneRow(l.Prompt, inner)), stopButton(), inner),
		justify(faint.Render("  "+facts), faint.Render("ctrl+t hides"), inner),
	}
	return box("Background tasks", append(rows, marked("  ", wrap(oneRow(status, 2*inner), style, inner-2))...), accent, width)
}

// compactTasks stands in the header while the panel is hidden. Its status is shortened to leave room for "Stop loop".
func compactTasks(l rules.ChatLoop, now time.Time, width int) string {
	status := accent.Render("↻ " + l.Status(now))
	if l.Paused != "" {
		status = warn.Render("↻ paused")
	}
	controls := faint.Render(" ctrl+t ") + stopButton()
	return ansi.Truncate(status, width-ansi.StringWidth(controls), "…") + controls
}

func clock(t, now time.Time) string {
	t = t.In(now.Location())
	if t.YearDay() == now.YearDay() {
		return t.Format("15:04")
	}
	return t.Format("Jan 2 15:04")
}
