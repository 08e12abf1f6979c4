package steps

import (
	"context"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/store"
)

// findConflicts lists the files in which a build has left conflict markers.
func findConflicts(ctx context.Context, j Job, event *loop.Finished) error {
	if len(j.Goal.Conflicts) == 0 || event.Result.Commit == "" {
		return nil
	}
	event.Conflicts = j.Goal.Conflicts // If they cannot be looked at, all still count.
	p, err := j.project(ctx)
	if err != nil {
		return err
	}
	unresolved, err := p.Unresolved(ctx, event.Result.Commit, j.Goal.Conflicts)
	if err != nil {
		return err
	}
	event.Conflicts = unresolved
	return nil
}

// sumUpChange adds the totals of the diff that a round was run on.
func sumUpChange(ctx context.Context, j Job, event *loop.Finished) error {
	p, err := j.project(ctx)
	if err != nil {
		return err
	}
	files, err := p.Stat(ctx, project.Diff{From: j.Goal.Origin.Base, To: j.Commit})
	event.Change = new(project.Totals(files))
	return err
}

// NotesDocument is the name in the store of the agent's progress notes.
const NotesDocument = "notes"

func rosterDocument(check int) string { return "roster-" + strconv.Itoa(check) }

// namesTests reports whether a round makes the rosters. None that has the
// agent's work does: it would hold the agent to its own tests, or to none.
func namesTests(p loop.Purpose) bool { return p == loop.ForBaseline || p == loop.ForRoster }

// KeepDocuments stores the large parts of a goal loop's result.
func KeepDocuments(tx *store.Tx, l loop.Loop, p loop.Purpose, r loop.Result) {
	if r.Notes != nil {
		tx.PutDocument(l.ID, NotesDocument, *r.Notes)
	}
	for _, c := range r.Checks {
		if namesTests(p) {
			tx.PutDocument(l.ID, rosterDocument(c.ID), strings.Join(c.Tests, "\x00"))
		}
	}
}
