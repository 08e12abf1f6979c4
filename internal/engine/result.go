package engine

import (
	"context"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/store"
)

// finished makes the event for a step's result, with what only the project can say of it.
func (e *Engine) finished(j job, r loop.Result) loop.Event {
	event := loop.Finished{About: j.about(), Result: r}
	conflicted := j.Work.Purpose == loop.ForBuild && len(j.Goal.Conflicts) > 0 && r.Commit != ""
	if !conflicted && j.Work.Purpose != loop.ForOriginals {
		return event
	}
	ctx := context.WithoutCancel(e.ctx)
	p, err := e.project(ctx, j.Loop, j.lent)
	if err == nil && conflicted {
		event.Conflicts, err = p.Unresolved(ctx, r.Commit, j.Goal.Conflicts)
	} else if err == nil {
		var files []project.FileChange
		files, err = p.Stat(ctx, project.Diff{From: j.Goal.Origin.Base, To: j.Commit})
		event.Change = new(project.Totals(files))
	}
	if err != nil {
		event.Conflicts, event.Result.End, event.Result.Error = j.Goal.Conflicts, loop.EndSetup, err.Error()
	}
	return event
}

const notesDocument = "notes"

func rosterDocument(check int) string { return "roster-" + strconv.Itoa(check) }

// namesTests reports whether a round makes the rosters. None that has the
// agent's work does: it would hold the agent to its own tests, or to none.
func namesTests(p loop.Purpose) bool { return p == loop.ForBaseline || p == loop.ForRoster }

// keepDocuments stores the large parts of a goal loop's result.
func keepDocuments(tx *store.Tx, l loop.Loop, p loop.Purpose, r loop.Result) {
	if r.Notes != nil {
		tx.PutDocument(l.ID, notesDocument, *r.Notes)
	}
	for _, c := range r.Checks {
		if namesTests(p) {
			tx.PutDocument(l.ID, rosterDocument(c.ID), strings.Join(c.Tests, "\x00"))
		}
	}
}
