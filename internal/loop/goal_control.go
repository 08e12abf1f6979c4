package loop

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

func (m goalTransition) start(e Start) error {
	if m.State != Queued {
		if e.FromQueue {
			return m.cannot("start")
		}
		if err := m.mayStart(); err != nil {
			return err
		}
	}
	g := m.g
	g.Sealed, g.Baselined, g.LastError = false, false, ""
	m.setState(Running, "", "")
	if e.Sealing != nil {
		m.seal(*e.Sealing)
	}
	m.advance()
	return nil
}

func (m goalTransition) enqueue() error {
	if err := m.mayStart(); err != nil {
		return err
	}
	m.setState(Queued, "", "It starts when a slot is free.", next.Run.To("Start it now"))
	m.say(Info, "Queued")
	return nil
}

func (m goalTransition) mayStart() error {
	if m.State != Planning || m.Reason == ReasonPreparing {
		return m.cannot("start")
	}
	return m.Spec.Ready()
}

// cannot refuses a request, and says what can be done in this state instead.
func (m goalTransition) cannot(verb string) error {
	state, instead := string(m.State), m.Next
	switch {
	case m.Reason == ReasonPreparing:
		state, instead = "being prepared", []next.Action{next.Stop.To("Let that end, or stop it")}
	case m.State == Planning:
		instead = []next.Action{next.Run.To("Start it")}
	case m.State == Running, m.State == Waiting:
		instead = []next.Action{next.Wait.To("Follow it"), next.Pause.To("Or halt it")}
	case m.State == Halted:
		instead = []next.Action{next.Show.To("See why"), next.Resume.To("Go on")}
	case m.State == Review:
		state, instead = "in review", []next.Action{next.Approve.To("Land it"), next.SendBack.To("Or ask for changes", "TEXT")}
	case m.State == Done:
		state = "done; make a new loop for further work"
	}
	return fault.Refused("cannot %s %s, which is %s", verb, m.Slug, state).Then(instead...)
}

func (m goalTransition) pause(e Pause) error {
	switch {
	case m.tasksBusy(), m.ActiveStep != nil && m.ActiveStep.Order != nil:
		m.pauseTasks(e)
	case m.ActiveStep != nil:
		m.g.Pausing = true
		// Half a landing is worse than a whole one.
		if e.Now && m.ActiveStep.Kind != StepLand || m.Reason == ReasonNoWorker {
			m.cancel()
		} else {
			m.say(Info, "Pausing after this step")
		}
	case m.State == Queued:
		m.setState(Planning, "", "")
		m.say(Info, "Taken out of the queue")
	case m.State == Waiting, m.Reason == ReasonPreparing, m.Reason == ReasonInterrupted:
		m.haltPaused()
	}
	return nil
}

func (m goalTransition) resume(e Resume) error {
	g := m.g
	if e.Restart {
		if m.Reason == ReasonInterrupted && g.Task == nil { // A task is restarted by its list.
			m.carryOn()
		}
		return nil
	}
	e, err := m.resumeTasks(e)
	if err != nil {
		return err
	}
	switch {
	case m.State == Planning, m.State == Queued, m.State == Done:
		return m.cannot("resume")
	case e.Note != "" && (m.State == Review || m.Reason == ReasonPlanApproval):
		return fault.Refused("%s waits for your decision", m.Slug).Then(next.SendBack.To("Give that text", "TEXT"))
	case m.State == Review && len(e.Unlock) == 0:
		return nil
	case (m.ActiveStep != nil || m.tasksBusy()) && len(e.Unlock) > 0:
		return m.cannot("unlock files of")
	}
	if err := m.amend(e); err != nil {
		return err
	}
	m.lookAgain()
	if m.ActiveStep != nil {
		g.Pausing = false
		return nil
	}

	was := m.Reason
	switch was {
	case ReasonUsageLimit:
		m.liftLimits(spec.RoleBuild, spec.RoleJudge)
	case ReasonSetup:
		g.BuildAnyway = true
	case ReasonNeedsWork:
		m.allowBuilds()
	default: // Nothing more to clear.
	}
	if g.Question != "" {
		g.Question, g.BuildRequired = "", true
		m.allowOneMore()
	}
	g.Streaks = Streaks{}
	g.SetAside = nil
	g.forgetResults()
	m.say(Info, "Resumed")
	m.carryOn()
	if m.Reason == was && (was == ReasonOutOfIterations || was == ReasonBudget) {
		return fault.Invalid("", "%s", m.Detail).Then(m.Next...)
	}
	return nil
}

// amend applies the changes that come with a resume.
func (m goalTransition) amend(e Resume) error {
	spec := m.Spec
	spec.Unlock = slices.Concat(spec.Unlock, e.Unlock)
	if e.MaxIterations != nil {
		spec.MaxIterations = *e.MaxIterations
	}
	if err := spec.Validate(); err != nil {
		return err
	}
	if e.MaxIterations != nil || len(e.Unlock) > 0 {
		m.replaceSpec(spec)
	}
	answered := slices.ContainsFunc(m.g.Notes, func(n Note) bool { return n.Iteration == 0 && n.Question == m.g.Question })
	if e.Note == "" && (m.g.Question == "" || answered) {
		return nil
	}
	return m.note(Note{Text: cmp.Or(e.Note, "No answer was given. Decide for yourself, and say what you decided."), Question: m.g.Question})
}

func (m goalTransition) recheck(e Recheck) error {
	g := m.g
	switch {
	case m.State != Halted && m.State != Review && m.Reason != ReasonPrepared:
		return m.cannot("recheck")
	case e.Commit != "" && e.On != m.Commit:
		return fault.Refused("%s moved on while your edits were being read; try again", m.Slug)
	case m.Reason == ReasonPrepared:
		m.recheckPrepared(e)
		return nil
	}
	if e.Commit != "" {
		g.Seal.Originals, g.Conflicts = e.Originals, e.Conflicts
		g.Adoption.AcceptTests = false
		g.Sealed = false
		g.staleBaselines()
		g.Seen = append(g.Seen, Visit{Tree: e.Tree})
		m.moveTo(e.Commit, e.Tree)
		g.Metric.unsettle()
		if g.Iteration == 0 {
			g.Origin.Tree = e.Tree // Mending a test is not meeting the goal.
		}
		m.say(Info, "Took in your edits to %s", text.List(e.Paths))
		if len(e.Entangled) > 0 {
			m.say(Warn, "The originals of %s stay as they were, since your edits lie inside the agent's", text.List(e.Entangled))
		}
	}
	g.resetResults()
	g.forgetResults()
	g.CheckOnly, g.BuildRequired = true, false
	g.Approval, g.LastError, g.Unjudged = nil, "", ""
	g.Streaks.Failures = 0
	m.carryOn()
	return nil
}

func (m goalTransition) startOver() error {
	if m.State != Halted && m.State != Review {
		return m.cannot("start over")
	}
	if m.g.Following != nil {
		return m.cannotLeaveRequest()
	}
	detail := ""
	if ref := m.dropWork(); ref != "" {
		detail = "The old work is at " + ref + "."
	}
	m.setState(Planning, "", detail, next.Run.To("Start again"))
	return nil
}

// dropWork takes the loop back to before its start, and returns the ref that
// keeps its work, if it had any.
func (m goalTransition) dropWork() (ref string) {
	g := m.g
	if m.Commit != "" {
		name := fmt.Sprint("attempt-", m.Steps[StepBaseline]+1)
		ref = m.Refs() + name
		m.do(Archive{Name: name, Commit: m.Commit})
		m.say(Info, "Started over; the old work is at %s", ref)
	}
	fresh := Goal{LastCheck: g.LastCheck, Summary: g.Summary, List: List{Checkout: g.List.Checkout}}
	if g.Start.Pinned() {
		fresh.Origin, fresh.Start = g.Start, g.Start
	}
	for _, c := range g.Checks {
		if c.Status != Proposed {
			fresh.Checks = append(fresh.Checks, Check{ID: c.ID, Kind: c.Kind, About: c.About, Command: c.Command, Status: Pending})
		}
	}
	fresh.TestCommand = g.TestCommand
	*g = fresh
	g.reconcile(m.Spec)
	m.Commit, m.Usage = "", spec.Usage{}
	m.do(Forget{})
	m.do(Discard{})
	return ref
}
