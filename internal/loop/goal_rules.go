package loop

import (
	"cmp"
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
)

// goalTransition applies the rules of goal loops and pipelines.
type goalTransition struct {
	*transition
	g *Goal
}

func (m goalTransition) apply(event Event) error {
	if err := cmp.Or(m.refuseStale(event), m.refuseForTask(event)); err != nil {
		return err
	}
	switch e := event.(type) {
	case Start:
		return m.start(e)
	case Enqueue:
		return m.enqueue()
	case Prepare:
		return m.prepare(e)
	case Pause:
		return m.pause(e)
	case Stop:
		return m.pause(Pause{Now: true})
	case Resume:
		return m.resume(e)
	case AddNote:
		return m.addNote(e)
	case Edit:
		return m.edit(e)
	case Recheck:
		return m.recheck(e)
	case StartOver:
		return m.startOver()
	case Tick:
		return m.tick(e)
	case Decide:
		return m.decide(e)
	case Approve:
		return m.approve(e)
	case SendBack:
		return m.sendBack(e)
	case Skip:
		return m.skip(e)

	case AskUser:
		return m.askUser(e)
	case Propose:
		return m.propose(e)
	case Submit:
		return m.submit(e)
	case AnswerComment:
		return m.answerComment(e)
	case Configure:
		return m.configure(e)

	case Adopt:
		return m.adopt(e)
	case Withdraw:
		return m.withdraw(e)
	case Continue:
		return m.continueTask(e)
	case ChildChanged:
		m.taskChanged(e.Child, m.childWas)
	case TasksRead:
		m.tasksRead(e)
	case TaskTaken:
		m.taskTaken(e)
	case Prepared:
		return m.preparedInChat(e)
	case Wake:
		m.wake()
	case Placed:
		m.placed(e)
	case Finished:
		m.finished(e)
	case Sealed:
		m.sealed(e)
	case Combined:
		m.combined(e)
	case Landed:
		m.landed(e)
	case Polled:
		m.polled(e)
	case CaughtUp:
		m.caughtUp(e)
	case Pushed:
		m.pushed(e)
	case Answered:
		m.answered(e)
	default:
		return fault.Refused("%s is a goal loop, and only a scheduled loop can do that", m.Slug)
	}
	return nil
}

// advance takes the first step that the goal still needs. Read from the top,
// it is the definition of done: review is what is left when nothing is wanting.
func (m goalTransition) advance() {
	g := m.g
	g.reconcile(m.Spec)
	switch {
	case g.List.Halting != nil:
		m.windDown()
	case g.Approval != nil && !g.Approval.Combined && g.Approval.Unverified != nil:
		m.begin(StepCombine)
	case g.Approval != nil && g.Approval.Unverified != nil:
		m.begin(StepLand)
	case m.tasksRemain():
		m.advanceTasks()
	case g.Adoption.AsIs && g.Approval != nil && !g.Approval.Combined:
		m.begin(StepCombine) // First, so that no baseline runs on a base that has moved.
	case g.Adopted() && !g.Baselined:
		m.begin(StepBaseline) // Before the work is sealed, since its install steps may not fit what lies beneath it.
	case !g.Sealed:
		m.begin(StepSeal)
	case !g.Baselined:
		m.begin(StepBaseline)
	case m.State == Planning:
		m.prepared()
	case m.asksOfRequest():
		m.stepOnRequest()
	case m.Spec.Measures() && !g.Metric.Known:
		m.measure(baselineSamples)
	case m.Spec.Kind == spec.KindPipeline && !g.Plan.Approved:
		m.plan()
	case g.Approval != nil && !g.Approval.Combined:
		m.begin(StepCombine)
	case slices.ContainsFunc(g.Commands(), func(c Check) bool { return !c.Baseline.Current }):
		m.begin(StepRebaseline)
	case g.Following.wantsBuild(), g.BuildRequired && g.List.Partial == nil:
		m.build()
	case g.has(CheckCommand, Pending):
		m.begin(StepRound)
	case g.has(CheckCommand, Failed) && g.Proof.NoProgress && !g.Proof.Clean:
		m.begin(StepConfirm) // What earlier rounds left may be the cause.
	case m.doubtsBaseline():
		m.say(Info, "The baseline runs after all, to see whether these tests now fail without the work too")
		m.begin(StepRebaseline)
	case g.has(CheckCommand, Failed), len(g.Conflicts) > 0, m.nothingDone():
		m.goalNotMet()
	case !g.Proof.Originals:
		m.begin(StepOriginals)
	case len(g.Proof.Before) > 0:
		m.beginStep(ActiveStep{Kind: StepOriginals, Before: new(g.Proof.Before[0])})
	case !g.Proof.Clean && len(g.Commands()) > 0:
		m.begin(StepConfirm)
	case m.isAttempt() && g.weakensTests():
		m.drop("it changes the tests")
		m.build()
	case m.isAttempt() && g.Metric.Samples < confirmingSamples:
		m.measureTrial()
	case g.Metric.Known && !m.isAttempt() && g.Tree != g.Metric.BestTree:
		m.measure(confirmingSamples)
	case len(g.Proof.WithNewTests) > 0:
		m.begin(StepProof)
	case g.has(CheckJudge, Pending):
		m.begin(StepJudge)
	case m.objected():
		m.goalNotMet()
	case m.isAttempt():
		m.keep()
	case m.Spec.Measures() && !g.Metric.Enough:
		m.goalNotMet()
	case g.Task != nil && g.Task.Idle && g.has(CheckManual, Pending):
		m.haltIdle() // With no judge, nothing shows that the task was met before.
	case g.has(CheckCommand, Proposed) && g.Task == nil:
		m.halt(ReasonProposal, "Every check passes, but the agent has proposed another.",
			next.Accept.To("Add it", "CHECK"), next.Reject.To("Turn it down", "CHECK"))
	case g.Adoption.AcceptTests:
		g.acceptRunsTests()
		m.advance()
	case g.mayLand():
		m.begin(StepLand)
	case m.mayPush():
		m.begin(StepPush)
	default:
		m.review()
	}
}

// goalNotMet is what follows work that does not meet the goal.
func (m goalTransition) goalNotMet() {
	if m.g.List.Partial != nil {
		m.haltPartial("do not pass the checks by themselves")
		return
	}
	if m.g.Approval != nil && !m.g.Adoption.AsIs {
		m.g.Approval = nil
		m.g.Lapsed = m.g.whyLapsed()
		m.say(Bad, "The work does not hold together with %s as it is now, so it goes back to the agent", m.g.Origin.Branch)
		m.allowOneMore()
	}
	if m.isAttempt() {
		m.drop("a check failed")
	}
	m.build()
}

// build starts an iteration, if the limits allow one.
func (m goalTransition) build() {
	g := m.g
	limit := m.limit()
	reason := limit.Reason
	switch {
	case g.Question != "":
		m.block()
	case reason != "" && m.settleForBest():
		m.advance()
	case reason != "" && !g.BuildRequired && g.has(CheckCommand, Failed) && !g.Proof.Reran:
		m.begin(StepRound) // Before giving up, make sure that the failure is real.
	case reason != "" && !g.BuildRequired && g.has(CheckCommand, Failed) && !g.Proof.Clean:
		m.begin(StepConfirm)
	case reason != "":
		m.haltFor(limit)
	case g.CheckOnly:
		m.halt(ReasonPaused, "The goal is not met yet.", next.Resume.To("Go on"))
	default:
		m.begin(StepBuild)
	}
}

func (m goalTransition) begin(p StepKind) { m.beginStep(ActiveStep{Kind: p}) }

// beginStep is the one gate that every step passes.
func (m goalTransition) beginStep(w ActiveStep) {
	g := m.g
	if g.Pausing {
		m.haltPaused()
		return
	}
	if w.Kind.Role() != "" && !m.chooseAgent(&w) {
		return
	}
	w.Number = g.Iteration
	if w.Kind == StepBuild {
		w.Number++
		m.markNotesRead(w.Number)
		m.say(Info, "Iteration %d/%d", w.Number, m.Spec.MaxIterations)
	}
	if w.byFallback(m.Spec) {
		m.say(Info, "%s with the fallback %s", w.Kind.Doing(), agentName(w.Agent))
	}
	// A round that is likely to be the last starts clean, so that none need follow
	// it. So does one after a stall: the agent may have found nothing to mend.
	likelyLast := g.Iteration <= 1 || g.Task != nil && g.Origin.Base != g.Start.Base || g.Approval != nil || g.CheckOnly
	retry := g.has(CheckCommand, Failed)
	w.Clean = w.Kind != StepRound || !retry && (likelyLast || g.Streaks.Stalls > 0)
	if w.Kind == StepRebaseline || w.Kind == StepBaseline && g.Adopted() {
		m.beginOn(g.Seal.Originals, w)
		return
	}
	m.beginOn(m.Commit, w)
}
