package loop

import (
	"slices"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// A task list is a goal loop that gives its work to child loops, one for each task. It takes each child's finished work
// as one commit on top of its own. When no task is left it goes on as any goal loop does, so the whole of the work is
// checked against the originals from before the first task, is signed off once, and lands.

// List is the progress of a task list. It is stored with every event, so the texts of the tasks are kept apart from it,
// and the evidence for each stays with that task's loop.
type List struct {
	// Checkout is the checkout that holds the file, if that is not the project's main one.
	Checkout string `json:"checkout,omitempty"`
	// Tasks is in working order. Read is false while the file may have been edited since it was read.
	Tasks []Task `json:"tasks,omitempty"`
	Read  bool   `json:"read,omitempty"`
	// Commits lists the work that has been taken, oldest first.
	Commits []TaskCommit `json:"commits,omitempty"`
	// Unchecked lists the locked files that a task edited while their tests could not run.
	Unchecked []string `json:"unchecked,omitempty"`
	// RoundOn is the commit for which the stored round can serve as a task's baseline.
	RoundOn string `json:"round_on,omitempty"`

	// Halting is why the list will halt once its tasks have, and StopNow says that their running steps are to be ended.
	Halting *Halt `json:"halting,omitempty"`
	StopNow bool  `json:"stop_now,omitempty"`
	// Partial is set while the finished tasks of a halted list are on their way to land. It holds why the list had halted.
	Partial *Halt `json:"partial,omitempty"`
	// Landed is set once the tasks are signed off and have landed. The loop may go on, to follow its pull request.
	Landed bool `json:"landed,omitempty"`
}

// Task is one task of a list.
type Task struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// After holds the ids of the tasks that it depends on.
	After []string `json:"after,omitempty"`
	// Done is set once its work has been taken, or if it was ticked in the file.
	Done    bool `json:"done,omitempty"`
	Skipped bool `json:"skipped,omitempty"`
	// Worked is set once the list has taken work for it, or found that it needed none.
	Worked bool `json:"worked,omitempty"`

	// Loop and Slug name its latest loop.
	Loop       string     `json:"loop,omitempty"`
	Slug       string     `json:"slug,omitempty"`
	Commit     string     `json:"commit,omitempty"`
	Iterations int        `json:"iterations,omitempty"`
	Usage      spec.Usage `json:"usage,omitzero"`
	Started    time.Time  `json:"started,omitzero"`
	Ended      time.Time  `json:"ended,omitzero"`

	// Changes holds its test changes, and NeedsPerson says that the judge's word was not enough for them.
	Changes     []TestChange `json:"changes,omitempty"`
	NeedsPerson bool         `json:"needs_person,omitempty"`
	// Unjudged is set if no judge decided that it is done, so that the person must.
	Unjudged bool `json:"unjudged,omitempty"`

	// Resume and Note are what the person has asked of its loop, until that loop is told.
	Resume bool   `json:"resume,omitempty"`
	Note   string `json:"note,omitempty"`
}

// TaskCommit is a commit that holds work for one task, on top of the commit From.
type TaskCommit struct {
	Task   string `json:"task"`
	From   string `json:"from"`
	Commit string `json:"commit"`
	// Base is the commit of the base branch that From holds.
	Base string `json:"base,omitempty"`
	// EditsTaskTests is set if it edits a locked file that an earlier task wrote to.
	EditsTaskTests bool `json:"edits_task_tests,omitempty"`
}

// IsList reports whether the loop works through a task list.
func (l Loop) IsList() bool { return l.Spec.Tasks != "" }

// IsTask reports whether the loop does one task of a list, which is its parent.
func (l Loop) IsTask() bool { return l.Goal != nil && l.Goal.Task != nil }

// Open reports whether the task is still to be done.
func (t Task) Open() bool { return !t.Done && !t.Skipped }

func (t Task) label() string { return "Task " + t.ID }

// Finished returns the ids of the tasks that the list has done, which are those that it ticks.
func (l List) Finished() []string { return l.ids(func(t Task) bool { return t.Done && t.Worked }) }

// Skipped returns the ids of the tasks that the person has skipped.
func (l List) Skipped() []string { return l.ids(func(t Task) bool { return t.Skipped }) }

func (l List) ids(pick func(Task) bool) (ids []string) {
	for _, t := range l.Tasks {
		if pick(t) {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

// HasOpenTask reports whether any task is still to be done.
func (l List) HasOpenTask() bool { return slices.ContainsFunc(l.Tasks, Task.Open) }

// Find returns the task with an id, or nil.
func (l List) Find(id string) *Task {
	if i := slices.IndexFunc(l.Tasks, func(t Task) bool { return t.ID == id }); i >= 0 {
		return &l.Tasks[i]
	}
	return nil
}

// pick finds the task that a person names.
func (l List) pick(id string) (*Task, error) {
	if t := l.Find(id); t != nil {
		return t, nil
	}
	all := l.ids(func(Task) bool { return true })
	return nil, fault.Invalid("task", "there is no task %q; the list has %s", text.Clip(id, 40), text.ListUpTo(all, 20))
}

// unblocked returns the ids of the open tasks that wait for no other. A task that is done or skipped passes on what it
// waits for itself, so that skipping one does not let those on either side of it run together.
func (l List) unblocked() map[string]bool {
	unblocked := map[string]bool{}
	waitedFor := make(map[string]bool, len(l.Tasks))
	for _, t := range l.Tasks {
		waits := slices.ContainsFunc(t.After, func(id string) bool { return waitedFor[id] })
		waitedFor[t.ID] = waits || t.Open()
		if t.Open() && !waits {
			unblocked[t.ID] = true
		}
	}
	return unblocked
}

// loopOf returns the loop that works on an open task, if it has one.
func (l Loop) loopOf(t Task) (Child, bool) {
	if t.Open() && t.Loop != "" {
		if i := l.childIndex(t.Loop); i >= 0 {
			return l.Children[i], true
		}
	}
	return Child{}, false
}

// Busy reports whether the child moves on by itself.
func (c Child) Busy() bool { return c.Open() && !c.AtRest }

func (l Loop) tasksBusy() bool { return slices.ContainsFunc(l.Children, Child.Busy) }
