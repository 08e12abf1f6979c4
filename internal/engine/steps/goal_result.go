package steps

import (
	"context"
	"encoding/json"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/store"
)

func completeBuild(ctx context.Context, j Job, event *loop.Finished) error {
	if err := undoListEdits(ctx, j, &event.Result); err != nil {
		return err
	}
	return findConflicts(ctx, j, event)
}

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

// completeOriginals adds to the round with the originals all else that the
// rules need to say what the work did to the tests.
func completeOriginals(ctx context.Context, j Job, event *loop.Finished) error {
	if err := addTestLists(ctx, j, event); err != nil {
		return err
	}
	p, err := j.project(ctx)
	if err != nil {
		return err
	}
	files, err := p.Stat(ctx, project.Diff{From: j.Goal.Beneath(), To: j.Commit})
	if err != nil {
		return err
	}
	event.Change = new(project.Totals(files))
	event.TaskTests, err = editedTaskTests(ctx, j, p)
	if err != nil {
		return err
	}
	event.CIFiles, err = changedCIFiles(ctx, j, p)
	if err != nil {
		return err
	}
	if len(j.Spec.Unlock) == 0 {
		return nil
	}
	unlocked, err := seal.Unlocked(ctx, p.Repo(), j.Commit, j.Goal.Seal)
	if err != nil {
		return err
	}
	event.Unlocked = unlocked.Files()
	for _, report := range event.Tests.Baseline {
		for _, test := range report.Tests {
			if unlocked.Hold(test.ID) {
				event.Waived = append(event.Waived, test.ID)
			}
		}
	}
	return nil
}

// The names in the store of a goal loop's large parts.
const (
	NotesDocument = "notes"
	testsDocument = "tests"
	planDocument  = "plan"
	roundDocument = "round"
)

// addTestLists adds the stored lists that a round is compared with.
func addTestLists(ctx context.Context, j Job, event *loop.Finished) error {
	if j.Goal == nil {
		return nil
	}
	return readDocument(ctx, j, j.ID, testsDocument, &event.Tests)
}

// readDocument decodes one of a loop's large parts, if it has that part.
func readDocument[T any](ctx context.Context, j Job, loopID, name string, into *T) error {
	stored, err := j.Machine.Store.Document(ctx, loopID, name)
	if err != nil || stored == "" {
		return err
	}
	return json.Unmarshal([]byte(stored), into)
}

// KeepRound stores the round that a list's next task takes as its baseline.
func KeepRound(tx *store.Tx, l loop.Loop, checks []loop.CheckResult) {
	encoded, _ := json.Marshal(checks) // They hold only strings, numbers and booleans.
	tx.PutDocument(l.ID, roundDocument, string(encoded))
}

// KeepPlan stores what a list has read from its file.
func KeepPlan(tx *store.Tx, l loop.Loop, plan string) { tx.PutDocument(l.ID, planDocument, plan) }

// KeepTests stores a loop's lists of tests.
func KeepTests(tx *store.Tx, l loop.Loop, lists loop.TestLists) {
	encoded, _ := json.Marshal(lists) // They hold only strings, numbers and booleans.
	tx.PutDocument(l.ID, testsDocument, string(encoded))
}

// KeepNotes stores the notes that a build left, if it changed them.
func KeepNotes(tx *store.Tx, l loop.Loop, r loop.Result) {
	if r.Notes != nil {
		tx.PutDocument(l.ID, NotesDocument, *r.Notes)
	}
}
