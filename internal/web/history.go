package web

import (
	"slices"

	"github.com/a-h/templ"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/ops"
)

func history(r *request) pageContent {
	d, h := ask(r, api.Show, r.ref()), ask(r, api.History, r.ref())
	slices.Reverse(h.Lines)
	return pageContent{d.Name, historyPage(d, h.Lines)}
}

// stepTranscript shows a stretch of one step's transcript: its end, unless a cursor is given.
func stepTranscript(r *request) pageContent {
	d, before := ask(r, api.Show, r.ref()), r.index("before")
	log := ask(r, api.Log, ops.LogQuery{Ref: r.ref(), Step: r.PathValue("step"), Cursor: int64(before), Backward: true})
	return pageContent{d.Name, stepPage(d, log, before > 0)}
}

func stepTail(r *request) templ.Component {
	log := ask(r, api.Log, ops.LogQuery{Ref: r.ref(), Step: r.PathValue("step"), Backward: true})
	return tail(items(log.Entries), false)
}
