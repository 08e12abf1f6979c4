package loop

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// The good ends of a list's steps. The others end in Finished.
type (
	// TasksRead holds the tasks that the file has now. One that was there before has the id that it had.
	TasksRead struct {
		About
		Tasks []Task
		// Reworded lists those whose text differs from the last reading.
		Reworded []string
		// Plan is stored for later steps, and means nothing to the rules.
		Plan string
	}
	// TaskTaken says that a task's work is on top of the list's. Commit is empty if the task needed no work.
	TaskTaken struct {
		About
		Commit, Tree string
		Outcome      TaskOutcome
		// EditsTaskTests is set if the work edits a locked file that an earlier task wrote to.
		EditsTaskTests bool
		// Round is the last round on that work, and Notes the notes of all finished tasks.
		Round []CheckResult
		Notes string
	}
)

// What a list stores apart from its state.
type (
	// KeepPlan replaces what was read from the file.
	KeepPlan struct {
		action
		Plan string
	}
	// KeepRound replaces the round that the next task takes as its baseline.
	KeepRound struct {
		action
		Checks []CheckResult
	}
	// KeepNotes replaces the loop's progress notes.
	KeepNotes struct {
		action
		Notes string
	}
)

// tasksRead makes the tasks those of the file, and keeps what is known of each.
func (m goalTransition) tasksRead(e TasksRead) {
	m.endStep(Result{End: EndFinished})
	list := &m.g.List
	tasks := slices.Clone(e.Tasks)
	for i, read := range tasks {
		if known := list.Find(read.ID); known != nil {
			tasks[i] = known.reread(read, slices.Contains(e.Reworded, read.ID))
		}
	}
	// Work that was taken lands, even if its task has left the file.
	gone := slices.DeleteFunc(slices.Clone(list.Tasks), func(t Task) bool { return !t.Worked || (List{Tasks: tasks}).Find(t.ID) != nil })
	for i := range gone {
		gone[i].Done = true
		gone[i].After = nil
	}
	list.Tasks = slices.Concat(gone, tasks)
	list.Read = true
	m.do(KeepPlan{Plan: e.Plan})
	m.advance()
}

func (t Task) reread(read Task, reworded bool) Task {
	t.Title = read.Title
	t.After = read.After
	wasDone := t.Done
	// A finished task is not ticked in the file before it lands. If it now asks for something else, that has yet to be shown.
	t.Done = read.Done || t.Done && t.Worked && !reworded
	if t.Done != wasDone {
		t.Skipped = false
		t.Loop = ""
		t.Slug = ""
	}
	return t
}

// taskTaken is the only place where the list counts a task as done.
func (m goalTransition) taskTaken(e TaskTaken) {
	w, _ := m.endStep(Result{End: EndFinished, Commit: e.Commit})
	g := m.g
	t := g.List.Find(w.Order.Task)
	t.Done = true
	t.Worked = true
	t.Unjudged = e.Outcome.Unjudged
	t.NeedsPerson = t.NeedsPerson || e.Outcome.NeedsPerson
	t.Changes = mergeChanges(t.Changes, e.Outcome.Changes)
	g.TestCommand = cmp.Or(g.TestCommand, e.Outcome.TestCommand)
	g.LeftOut = latest(g.LeftOut, e.Outcome.LeftOut)
	g.List.Unchecked = results.Union(g.List.Unchecked, e.Outcome.Unchecked)
	g.Sealed = false // The task may have added a lockfile.
	for _, command := range e.Outcome.Proposals {
		_ = m.propose(Propose{Command: command}) // One that is there already, or is one too many, is dropped.
	}
	m.do(KeepNotes{Notes: e.Notes})
	if e.Commit == "" {
		m.say(Good, "%s needed no change (%s)", t.label(), m.g.List.progress())
		m.advance()
		return
	}
	t.Commit = e.Commit
	g.List.Commits = append(slices.Clip(g.List.Commits), TaskCommit{
		Task: t.ID, From: m.Commit, Commit: e.Commit, Base: g.Origin.Base, EditsTaskTests: e.EditsTaskTests,
	})
	g.Seen = []Visit{{Tree: e.Tree}}
	g.Accepted = nil
	m.moveTo(e.Commit, e.Tree)
	m.keepRound(e.Round)
	m.say(Good, "%s is done (%s)", t.label(), m.g.List.progress())
	if e.Outcome.NeedsPerson {
		m.say(Warn, "%s changes the tests, which waits for your sign-off.%s", t.label(), describeChanges(e.Outcome.Changes))
	}
	m.advance()
}

func (l List) progress() string {
	return fmt.Sprintf("%d/%d", len(l.ids(func(t Task) bool { return t.Done })), len(l.Tasks))
}

// keepRound stores a round on a list's present commit, so that the next task need not run it again. The green results that
// executors keep cannot do that: a task may leave tests failing, its tick changes the files, and the next may go to another worker.
func (m goalTransition) keepRound(checks []CheckResult) {
	if m.IsList() {
		m.g.List.RoundOn = m.Commit
		m.do(KeepRound{Checks: checks})
	}
}

// listStepEnded takes in the end of a list's step that has no event of its own, or that failed.
func (m goalTransition) listStepEnded(w ActiveStep, r Result) {
	switch {
	case r.End == EndFinished:
		if t := m.g.List.Find(w.Order.Task); t != nil && w.Kind == StepResumeTask {
			t.Resume = false
			t.Note = ""
			m.markNotesRead(1)
		}
		m.advance()
	case r.End == EndInterrupted && (m.in.Resumes || m.tasksBusy()):
		m.advance()
	case w.Kind == StepPauseTask && r.End == EndFailed:
		m.haltNow(ReasonSetup, text.Sentence(r.Error), m.again(onceMended))
	case m.ran(w, r):
		m.haltOn(ReasonSetup, r)
	}
}

// TaskOutcome is what a list keeps of a task's finished loop.
type TaskOutcome struct {
	Changes               []TestChange
	NeedsPerson, Unjudged bool
	// TestCommand is the check that was found, which a new project may not have had when the list started.
	TestCommand string
	Proposals   []spec.Command
	LeftOut     []string
	Unchecked   []string
}

// Outcome sums up a task's loop that is in review.
func (l Loop) Outcome() TaskOutcome {
	g := l.Goal
	o := TaskOutcome{
		Changes: g.OpenChanges(), NeedsPerson: g.testsNeedPerson(), Unjudged: g.has(CheckManual, Pending),
		TestCommand: g.TestCommand, LeftOut: g.LeftOut, Unchecked: g.Proof.Unchecked,
	}
	for _, c := range g.Where(CheckCommand, Proposed) {
		o.Proposals = append(o.Proposals, c.Command)
	}
	return o
}
