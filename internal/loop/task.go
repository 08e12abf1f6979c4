package loop

import (
	"slices"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// A task's loop is a goal loop that starts from its list's latest commit, which is also its originals. It goes as far as
// review, and there its list takes the work and closes it.

// Assignment is what a task's loop has beyond any goal loop.
type Assignment struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Last is set if no other task is left, so that a new test which fails has none to wait for.
	Last bool `json:"last,omitempty"`
	// Idle is set when the last build ended well and left the files as they were at the start.
	Idle bool `json:"idle,omitempty"`
	// Round is the last round in which every check held, without its lists of tests.
	Round []CheckResult `json:"round,omitempty"`
}

// TaskNews is what a list knows of a task's loop beyond what any parent knows of a child.
type TaskNews struct {
	ID        string     `json:"id"`
	Iteration int        `json:"iteration,omitempty"`
	Usage     spec.Usage `json:"usage,omitzero"`
	// Left is what it may still spend of its share of the caps.
	Left       spec.Usage `json:"left,omitzero"`
	ShareSpent bool       `json:"share_spent,omitempty"`
	// Base is the list's commit that its work is on top of. It is empty if it has no work.
	Base string `json:"base,omitempty"`

	Detail   string        `json:"detail,omitempty"`
	Next     []next.Action `json:"next,omitempty"`
	Question string        `json:"question,omitempty"`
	WakeAt   time.Time     `json:"wake_at,omitzero"`
	Pausing  bool          `json:"pausing,omitempty"`
	Stopping bool          `json:"stopping,omitempty"`
}

func (l Loop) taskNews() *TaskNews {
	g := l.Goal
	left, affordable := l.Spec.Left(l.Usage)
	news := &TaskNews{
		ID: g.Task.ID, Iteration: g.Iteration, Usage: l.Usage, Left: left.Share(1), ShareSpent: !affordable,
		Detail: l.Detail, Next: l.Next, Question: g.Question, WakeAt: l.WakeAt, Pausing: g.Pausing,
	}
	if l.State == Review && l.HasWork() {
		news.Base = g.Origin.Base
	}
	if w := l.ActiveStep; w != nil {
		news.Iteration = w.Number
		news.Stopping = w.Stopped
	}
	return news
}

// fits reports whether the work can go on top of a commit as it was checked.
func (n *TaskNews) fits(commit string) bool { return n.Base == "" || n.Base == commit }

// HasWork reports whether a goal loop's files differ from those that it started with.
func (l Loop) HasWork() bool { return l.Goal.Tree != l.Goal.Origin.Tree }

// Continue is a list setting one of its tasks going: at first, after a halt, or on top of newer work.
type Continue struct {
	event
	Spec  spec.Spec
	Title string
	Last  bool
	// Asked is set if the person asked for it, and Note is what they said.
	Asked bool
	Note  string
	// Combined, if set, is the commit On together with the list's latest.
	On       string
	Combined *Combined
	// Round, if the list has one, was run on the commit that the task now starts from.
	Round []CheckResult
}

// NewTask returns the loop for the task that a list's running step starts. It has no id yet, and Continue starts it.
func (l Loop) NewTask(at time.Time) Loop {
	g, id := l.Goal, l.ActiveStep.Order.Task
	task := New("", l.Slug+"-task-"+text.Slug(id), l.Project, l.Spec.Derive(spec.KindGoal), at)
	task.Spec.Name = "Task " + id + " of " + l.Slug
	task.Parent = l.ID
	task.Path = l.Path
	task.Commit = l.Commit
	origin := Origin{Branch: l.Branch(), Base: l.Commit, Commit: l.Commit, Tree: g.Tree}
	task.Goal = &Goal{
		Sealing: g.Sealing, Start: origin, Started: true, Tree: g.Tree, Seen: []Visit{{Tree: g.Tree}}, Scratch: g.Scratch,
		BuildRequired: true, BuildAnyway: g.BuildAnyway, Task: &Assignment{ID: id},
	}
	task.Goal.Origin = origin
	task.Goal.Seal.Originals = l.Commit
	task.Goal.GoalTests = nil
	return task
}

// Continuation returns the event with which a list's running step sets a task's loop going toward a goal.
func (l Loop) Continuation(task Loop, goal string) Continue {
	list, order := l.Goal.List, l.ActiveStep.Order
	t := list.Find(order.Task)
	s := l.Spec.ForTask(task.Usage.Plus(order.Share))
	s.Name = task.Spec.Name
	s.Text = goal
	if task.Goal.Iteration > 0 {
		s.MaxIterations = max(s.MaxIterations, task.Spec.MaxIterations)
	}
	others := slices.ContainsFunc(list.Tasks, func(other Task) bool { return other.Open() && other.ID != t.ID })
	return Continue{Spec: s, Title: t.Title, Last: !others, Asked: t.Resume, Note: t.Note}
}

func (m goalTransition) continueTask(e Continue) error {
	g := m.g
	switch {
	case m.State == Done, g.Task == nil:
		return m.cannot("resume")
	case e.Combined != nil && (m.State != Review || e.On != m.Commit):
		return fault.Refused("%s has moved on", m.Slug)
	}
	if e.Note != "" {
		if err := m.note(Note{Text: e.Note, Question: g.Question}); err != nil {
			return err
		}
	}
	if m.ActiveStep != nil {
		g.Pausing = false
		return nil
	}
	if m.State != Planning && len(e.Spec.Check) > 0 && !slices.Equal(e.Spec.Check, m.Spec.Check) {
		g.TestCommand = ""
	}
	m.replaceSpec(e.Spec)
	g.Task.Title = e.Title
	g.Task.Last = e.Last
	switch {
	case m.State == Planning:
		g.Baselined = m.adoptBaseline(e.Round)
	case e.Combined != nil:
		m.moveOntoList(*e.Combined, e.Round)
	case e.Note != "":
		g.Question = ""
		g.BuildRequired = true
		m.allowOneMore()
	}
	if e.Asked && (m.State == Halted || m.State == Waiting) {
		return m.resume(Resume{})
	}
	m.carryOn()
	return nil
}

// moveOntoList takes in the work of the tasks that were finished meanwhile. The checks run again, and a conflict goes to the agent.
func (m goalTransition) moveOntoList(e Combined, round []CheckResult) {
	g := m.g
	m.takeBase(e)
	if !m.adoptBaseline(round) {
		for i := range g.Checks {
			g.Checks[i].Baseline.Current = false
		}
	}
	if len(g.Conflicts) > 0 {
		g.BuildRequired = true
		m.allowOneMore()
	}
}

// adoptBaseline takes a round of the list's as the baseline, and reports false if that round lacks one of the checks.
func (m goalTransition) adoptBaseline(round []CheckResult) bool {
	r := Result{Reused: true}
	for _, c := range m.g.Commands() {
		i := slices.IndexFunc(round, func(result CheckResult) bool { return result.Run == c.Command.Run })
		if i < 0 {
			return false
		}
		result := round[i]
		result.ID = c.ID
		r.Checks = append(r.Checks, result)
	}
	for _, result := range r.Checks {
		m.g.check(result.ID).PassedBefore = result.Passed
	}
	m.takeBaselines(r, true)
	return true
}

// refuseForTask refuses what only a task's list can do.
func (m goalTransition) refuseForTask(event Event) error {
	switch event.(type) {
	case Approve, StartOver, Edit, Tick, Decide:
		if m.g.Task != nil {
			return m.OnlyItsList()
		}
	}
	return nil
}

// OnlyItsList is the refusal of something that was asked of a task's loop, and that only its list can do.
func (l Loop) OnlyItsList() error {
	return fault.Refused("%s is one task of a list, so ask that of the list", l.Slug).
		Then(next.Show.To("See it").On(l.Parent), next.Skip.To("Or have it go on without this task", l.Goal.Task.ID).On(l.Parent))
}

// nothingDone reports whether the files are as they were at the start, and that alone shows the goal to be unmet. A task may
// have been met before, which is for its judge to say, and so may all the tasks of a list.
func (m goalTransition) nothingDone() bool {
	g := m.g
	return !m.HasWork() && g.Approval == nil && g.Following == nil && !m.IsList() && (g.Task == nil || !g.Task.Idle)
}
