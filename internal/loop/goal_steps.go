package loop

import (
	"cmp"
	"slices"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// finished takes in the result of a step, and goes on from there.
func (m goalTransition) finished(e Finished) {
	w, r := m.endStep(m.excuse(e.Result, e.Tests))
	g := m.g
	if w.Order != nil {
		m.listStepEnded(w, r)
		return
	}
	if m.Reason == ReasonNoWorker {
		m.setState(Running, "", "")
	}
	if stepKinds[w.Kind].onRequest {
		m.requestStepFailed(w, r)
		return
	}
	switch w.Kind {
	case StepBuild:
		if r.Commit != "" && r.Commit != m.Commit {
			g.noteBuilder(w)
		}
		m.takeWork(r, e.Conflicts)
	case StepPrepare:
		m.takeTests(r)
	default: // The other steps make no commit.
	}
	if !m.ran(w, r) {
		return
	}
	g.Streaks.Losses = 0
	switch w.Kind {
	case StepBuild:
		m.built(w, r)
	case StepJudge:
		m.judged(w, r)
	case StepPlan:
		m.planned(r)
	case StepPrepare:
		m.takePreparation(r)
	case StepCombine, StepLand:
		m.notLanded(r.Error, r.Next...)
	default:
		m.checked(w, e, r)
	}
}

// ran deals with the ends that say nothing about the goal and count toward no
// limit. It reports whether there is a result left to look at.
func (m goalTransition) ran(w ActiveStep, r Result) bool {
	g := m.g
	if brokenFallback(m.Spec, w, r) {
		m.setAside(w, r)
		return false
	}
	switch r.End {
	case EndStopped:
		if g.Pausing {
			m.haltPaused()
		} else {
			m.advance() // It was resumed while the step was still stopping.
		}
	case EndInterrupted:
		if g.Pausing {
			m.haltPaused()
		} else {
			m.halt(ReasonInterrupted, "The server stopped during a step. The work is saved.", m.again("Go on"))
		}
	case EndLost:
		m.lost(w, r)
	case EndUsageLimit:
		m.metUsageLimit(w, r)
	case EndOutage:
		if w.Kind == StepCombine || w.Kind == StepLand {
			m.landingMetOutage(r)
		} else {
			m.metOutage(r)
		}
	case EndLogin:
		m.haltOn(ReasonLogin, r)
	case EndBilling:
		m.haltOn(ReasonBilling, r)
	case EndUnmetered, EndDaySpent:
		m.haltOn(ReasonBudget, r)
	case EndUnavailable:
		m.haltOn(ReasonFailing, r)
	case EndSetup:
		if w.Kind == StepProof {
			return true
		}
		m.haltOn(ReasonSetup, r)
	default:
		return true
	}
	return false
}

func (m goalTransition) haltOn(reason Reason, r Result) {
	m.halt(reason, cmp.Or(text.Sentence(r.Error), "The step could not be finished."), append(slices.Clip(r.Next), m.again(onceMended))...)
}

func (m goalTransition) lost(w ActiveStep, r Result) {
	if m.mayRepeat(&m.g.Streaks.Losses) {
		m.repeat(w)
	} else {
		m.haltOn(ReasonFailing, r)
	}
}

// repeat goes on after a step that has to run again. A preparation is the one step that advance never orders.
func (m goalTransition) repeat(w ActiveStep) {
	if w.Kind == StepPrepare {
		m.begin(StepPrepare)
	} else {
		m.advance()
	}
}

// takeWork keeps what a build wrote, however it ended. Until the build is
// counted, it is owed again.
func (m goalTransition) takeWork(r Result, conflicts []string) {
	g := m.g
	g.BuildRequired = true
	g.Denied, g.Dropped, g.Sealed = r.Denied, r.Dropped, g.Sealed && !r.NewLockfiles
	// A conflict with no markers, as over a deleted file, can be settled by leaving it as it is.
	if r.Commit != "" && (r.Commit != m.Commit || r.End == EndFinished) {
		g.Conflicts = conflicts
	}
	if r.Commit != "" && r.Commit != m.Commit {
		m.moveTo(r.Commit, r.Tree)
		g.Accepted = nil
	}
	g.LeftOut = latest(g.LeftOut, r.Dropped)
	if named := slices.DeleteFunc(slices.Clone(r.NamedHidden),
		func(f string) bool { return slices.Contains(g.NamedHidden, f) }); len(named) > 0 {
		g.NamedHidden = latest(g.NamedHidden, named)
		m.say(Warn, "%s", hiddenHint(named))
	}
	if len(r.Denied) > 0 {
		m.say(Warn, "Refused to the agent: %s", text.List(r.Denied))
	}
	for _, entry := range r.Dropped {
		m.say(Warn, "Left out of the snapshot: %s", entry)
	}
}

// latest adds what is new to a list, and bounds it.
func latest(list, more []string) []string {
	list = slices.Clone(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list[max(0, len(list)-maxNamed):]
}

func hiddenHint(files []string) string {
	return "The agent's commands named " + text.List(files) + ", which it cannot read. " +
		"If the project does not build without that, hide only tests that stand alone."
}

// moveTo makes a commit the loop's latest. Nothing is known of it yet.
func (m goalTransition) moveTo(commit, tree string) {
	m.Commit, m.g.Tree = commit, tree
	m.g.resetResults()
	m.g.mark(CheckManual, Pending)
	if !m.IsTask() { // A task gets a branch only if it halts, so that a long list leaves no trail of them.
		m.do(MoveBranch{})
	}
}

// built counts an iteration.
func (m goalTransition) built(w ActiveStep, r Result) {
	g := m.g
	if r.Commit == "" {
		// The workspace holds work that no commit does: another step would lose it.
		r.Error = cmp.Or(r.Error, "the work could not be saved")
		m.haltOn(ReasonSetup, r)
		return
	}
	g.Iteration++
	g.noteBuilder(w)
	g.BuildRequired, g.BuildAnyway = false, false
	g.Reply = r.Reply
	g.resetResults()

	failed := m.countFailure("agent", r)
	switch isNew := !slices.ContainsFunc(g.Seen, func(v Visit) bool { return v.Tree == g.Tree }); {
	case isNew:
		g.Seen = append(g.Seen, Visit{Tree: g.Tree})
		g.Streaks.Stalls = 0
	case !failed:
		g.Streaks.Stalls++
		m.say(Warn, "The build made no progress")
	}
	if r.End == EndTimedOut {
		m.say(Warn, "The build was ended after %s; its work is checked as usual", m.Spec.BuildTime)
	}

	if g.Task != nil {
		g.Task.Idle = !m.HasWork() && r.End == EndFinished
	}
	g.Question = cmp.Or(w.Question, r.Question)
	if g.Question != "" {
		m.block()
		return
	}
	if g.Following != nil && r.End == EndFinished {
		g.Following.Fix.Tried = true
	}
	idle := g.Iteration == 1 && g.Tree == g.Origin.Tree && r.End == EndFinished && g.Following == nil
	if idle && g.startedGreen() && m.Spec.Kind == spec.KindGoal && !m.Spec.Measures() && !m.IsTask() && !m.IsList() {
		m.haltIdle()
		return
	}
	m.advance()
}

// haltIdle is for an agent that found nothing to do where no check failed.
func (m goalTransition) haltIdle() {
	said := "It gave no reason."
	if m.g.Reply != "" {
		said = "It said: " + text.Sentence(m.g.Reply)
	}
	m.g.BuildRequired = true
	m.halt(ReasonAlreadyGreen, "No check failed at the start, and the agent changed nothing. "+said,
		next.Resume.To("If there is work to do, say what").With("note", "TEXT"))
}

// countFailure keeps the streak of failed agent steps, and reports whether this is one.
func (m goalTransition) countFailure(who string, r Result) (failed bool) {
	g := m.g
	g.Streaks.Refusals = Refusals{}
	g.Streaks.Outage = Outage{}
	if r.End != EndFailed {
		g.Streaks.Failures, g.LastError = 0, ""
		return false
	}
	g.Streaks.Failures++
	g.LastError = r.Error
	m.say(Bad, "The %s failed: %s", who, r.Error)
	return true
}

// failedUnless turns the result of a turn that had to deliver something into a
// failure, unless it ended well and did deliver.
func failedUnless(delivered bool, r Result, lack string) Result {
	if r.End != EndFinished || !delivered {
		r.End, r.Error = EndFailed, cmp.Or(r.Error, lack)
	}
	return r
}

func (m goalTransition) sealed(e Sealed) {
	if w, r := m.endStep(Result{End: EndFinished}); m.ran(w, r) {
		if !w.Stale {
			m.seal(e.Sealing)
		}
		m.advance()
	}
}

// seal takes in a sealing. After the start only the locked files and
// the install steps can change.
func (m goalTransition) seal(s Sealing) {
	g := m.g
	g.Sealed = true
	if g.Started {
		for _, install := range s.Installs {
			if !slices.Contains(g.Installs, install) {
				m.say(Info, "%s", install)
			}
		}
		g.Seal.Locked, g.Installs = s.Seal.Locked, s.Installs
		g.TestCommand = cmp.Or(g.TestCommand, s.TestCommand)
		return
	}
	g.Sealing, g.Start, g.Started = s, s.Origin, m.State != Planning
	g.Seen = []Visit{{Tree: s.Origin.Tree}}
	m.moveTo(s.Origin.Commit, s.Origin.Tree)
}
