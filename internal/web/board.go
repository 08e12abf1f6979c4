package web

import (
	"slices"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// column is one stage of the board.
type column struct {
	name, empty string
	states      []loop.State
	// drop is the action that a card dropped here asks for.
	drop  string
	cards []loop.View
}

// maxCards bounds a column. A project's page lists every loop.
const maxCards = 50

func board(r *request) pageContent {
	columns := []column{
		{name: "Planning", empty: "Drafts wait here.", states: []loop.State{loop.Planning}, drop: "pause"},
		{name: "Queue", empty: "Drag a draft here to queue it.", states: []loop.State{loop.Queued}, drop: "queue"},
		{name: "In progress", empty: "Nothing is running.", states: []loop.State{loop.Running, loop.Waiting, loop.Halted}},
		{name: "Review", empty: "Nothing to sign off.", states: []loop.State{loop.Review}},
		{name: "Done", empty: "Nothing has landed yet.", states: []loop.State{loop.Done}},
	}
	kind := spec.Kind(r.text("kind"))
	for i, c := range columns {
		cards := where(r.catalog().loops, func(v loop.View) bool { return slices.Contains(c.states, v.State) && (kind == "" || v.Kind == kind) })
		switch c.states[0] {
		case loop.Queued:
			slices.SortStableFunc(cards, func(a, b loop.View) int { return a.Since.Compare(b.Since) })
		case loop.Running:
			slices.SortStableFunc(cards, func(a, b loop.View) int { return firstIf(a.Busy, b.Busy) })
		case loop.Done:
			slices.SortStableFunc(cards, func(a, b loop.View) int { return b.Since.Compare(a.Since) })
		default: // In the order of the list.
		}
		columns[i].cards = cards
	}
	return pageContent{"Board", boardPage(columns, kind, ask(r, api.ShowSettings, api.None{}).Values["queue.auto"] == "true")}
}

func cardBadge(v loop.View) string {
	if v.TaskFile != "" {
		return "List"
	}
	return either(v.Kind == spec.KindGoal, "Loop", "Pipeline")
}

// dragAction is the action that dragging a card can ask for, if any.
func dragAction(v loop.View) string {
	switch {
	case v.State == loop.Planning && v.Reason != loop.ReasonPreparing:
		return "queue"
	case v.State == loop.Queued:
		return "pause"
	}
	return ""
}
