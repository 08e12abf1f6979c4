package loop

import (
	"cmp"
	"slices"
)

// Dequeue picks the queued goal loops to start now, those that have waited
// longest first. A running loop holds its slot from one iteration to the next.
// One that waits for a usage limit holds none, and so none may start on that
// agent: the whole queue would drain, and wake at once.
func Dequeue(loops []*Loop, slots, maxAttention int, world Input) []*Loop {
	var queued []*Loop
	for _, l := range loops {
		switch {
		case l.State == Running, l.Reason == ReasonNoWorker:
			slots--
		case l.State == Review, l.Reason.AsksPerson():
			maxAttention--
		case l.State == Queued && !world.Limits[l.Spec.Agent].After(world.At):
			queued = append(queued, l)
		}
	}
	if slots <= 0 || maxAttention <= 0 || world.daySpent() {
		return nil
	}
	slices.SortFunc(queued, func(a, b *Loop) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.ID, b.ID)) })
	return queued[:min(slots, len(queued))]
}
