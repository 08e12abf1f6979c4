package loop

import (
	"cmp"
	"fmt"
	"time"
)

// goalMove applies the rules of goal loops and pipelines.
type goalMove struct {
	*move
	g *Goal
}

func (m goalMove) apply(event Event) error {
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
		return m.edit(e.Spec)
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

	case AskUser:
		return m.askUser(e)
	case Propose:
		return m.propose(e)
	case Submit:
		return m.submit(e)
	case Configure:
		return m.configure(e)

	case Withdraw:
		return m.withdraw(e)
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
	default:
		return Refused("%s is a goal loop, and only a scheduled loop can do that", m.Slug)
	}
	return nil
}

// advance takes the first step that the goal still needs. Read from the top,
// it is the definition of done: review is what is left when nothing is wanting.
func (m goalMove) advance() {
	g := m.g
	switch {
	case !g.Sealed:
		m.begin(ForSeal)
	case !g.Baselined:
		m.begin(ForBaseline)
	case m.State == Planning:
		m.prepared()
	case m.Spec.Measures() && !g.Metric.Known:
		m.measure(baselineSamples)
	case m.Spec.Kind == KindPipeline && !g.Plan.Approved:
		m.plan()
	case g.Approval != nil && !g.Approval.Combined:
		m.begin(ForCombine)
	case g.Relist && len(g.Reporting()) > 0:
		m.begin(ForRoster)
	case g.Owed:
		m.build()
	case g.has(CheckCommand, Pending):
		m.begin(ForRound)
	case g.has(CheckCommand, Failed), len(g.Conflicts) > 0, g.Tree == g.Origin.Tree && g.Approval == nil:
		m.fallShort()
	case !g.Proof.Originals:
		m.begin(ForOriginals)
	case !g.Proof.Confirmed && len(m.Spec.Check) > 0:
		m.begin(ForConfirm)
	case m.onTrial() && g.Metric.Samples < confirmingSamples:
		m.measureTrial()
	case g.Metric.Known && !m.onTrial() && g.Tree != g.Metric.BestTree:
		m.measure(confirmingSamples)
	case g.has(CheckJudge, Pending):
		m.begin(ForJudge)
	case m.objected():
		m.fallShort()
	case m.onTrial():
		m.keep()
	case m.Spec.Measures() && !g.Metric.Enough:
		m.fallShort()
	case g.has(CheckCommand, Proposed):
		m.halt(ReasonProposal, "Every check passes, but the agent has proposed another. Answer with `rondo accept %[1]s CHECK` or `rondo reject %[1]s CHECK`.", m.Slug)
	case g.Approval != nil:
		m.begin(ForLand)
	default:
		m.review()
	}
}

// fallShort is what follows work that does not meet the goal.
func (m goalMove) fallShort() {
	if m.g.Approval != nil {
		m.g.Approval = nil
		m.say(Bad, "The work does not hold together with %s as it is now, so it goes back to the agent", m.g.Origin.Branch)
		m.allowOneMore()
	}
	if m.onTrial() {
		m.drop("a check failed")
	}
	m.build()
}

// build starts an iteration, if the limits allow one.
func (m goalMove) build() {
	g := m.g
	reason, detail := m.limit()
	switch {
	case g.Question != "":
		m.block()
	case reason != "" && m.settleForBest():
		m.advance()
	case reason != "" && !g.Owed && g.has(CheckCommand, Failed) && !g.Proof.Reran:
		m.begin(ForRound) // Before giving up, make sure that the failure is real.
	case reason != "":
		m.halt(reason, "%s", detail)
	case g.CheckOnly:
		m.halt(ReasonPaused, "The goal is not met yet. Go on with `rondo resume %s`.", m.Slug)
	default:
		m.begin(ForBuild)
	}
}

const maxFailures = 3

// limit returns the limit that forbids another iteration, if any does.
func (m goalMove) limit() (Reason, string) {
	g := m.g
	switch _, affordable := m.Spec.Left(m.Usage); {
	case g.Streaks.Failures >= maxFailures:
		return ReasonFailing, m.failingDetail()
	case g.Streaks.Stalls >= m.Spec.MaxStalls:
		return ReasonStalled, fmt.Sprintf("No progress in %s. Read why with `rondo logs %[2]s`, then steer with `rondo resume %[2]s --note TEXT`.",
			Count(g.Streaks.Stalls, "iteration"), m.Slug)
	case !affordable:
		return ReasonBudget, m.budgetDetail()
	case g.Iteration >= m.Spec.MaxIterations:
		return ReasonOutOfIterations, fmt.Sprintf("The goal is not met after %s.%s Allow more with `rondo resume %s --max-iterations %d`.",
			Count(g.Iteration, "iteration"), m.lockedRemark(), m.Slug, g.Iteration+5)
	}
	return "", ""
}

func (m goalMove) failingDetail() string {
	return fmt.Sprintf("The agent failed %d times in a row: %s When that is mended, run `rondo resume %s`.",
		m.g.Streaks.Failures, sentence(m.g.LastError), m.Slug)
}

func (m goalMove) budgetDetail() string {
	return fmt.Sprintf("The budget is spent ($%.2f, %d tokens). Raise --max-cost or --max-tokens with `rondo edit %[3]s`, then run `rondo resume %[3]s`.",
		m.Usage.CostUSD, m.Usage.Tokens, m.Slug)
}

// allowOneMore makes room for an iteration that the person has asked for.
func (m goalMove) allowOneMore() {
	m.Spec.MaxIterations = max(m.Spec.MaxIterations, m.g.Iteration+1)
	m.g.Streaks = Streaks{}
}

func (m goalMove) begin(p Purpose) { m.beginWork(Work{Purpose: p}) }

// beginWork is the one gate that every step passes.
func (m goalMove) beginWork(w Work) {
	g := m.g
	if g.Pausing {
		m.haltPaused()
		return
	}
	if role := w.Purpose.Role(); role != "" && !m.mayAsk(role) {
		return
	}
	w.Number = g.Iteration
	if w.Purpose == ForBuild {
		w.Number++
		for i := range g.Notes {
			g.Notes[i].Iteration = cmp.Or(g.Notes[i].Iteration, w.Number)
		}
		m.say(Info, "Iteration %d/%d", w.Number, m.Spec.MaxIterations)
	}
	if w.Purpose == ForRoster {
		m.orderOn(g.Seal.Originals, w)
		return
	}
	m.order(w)
}

// mayAsk reports whether an agent may be started, and if not halts or waits.
func (m goalMove) mayAsk(role Role) bool {
	agent := m.Spec.ProfileFor(role).Agent
	until, limited := m.limitedUntil(agent)
	switch _, affordable := m.Spec.Left(m.Usage); {
	case m.g.Streaks.Failures >= maxFailures:
		m.halt(ReasonFailing, "%s", m.failingDetail())
	case !affordable:
		m.halt(ReasonBudget, "%s", m.budgetDetail())
	case m.in.daySpent():
		m.halt(ReasonBudget, "Today's budget for all loops is spent. Raise daily_budget in config.yaml or wait for tomorrow, then run `%s`.", m.again())
	case limited:
		m.wait(until, "The agent is at its usage limit.")
	default:
		return true
	}
	return false
}

// goOn sets a resting loop running.
func (m goalMove) goOn() {
	m.WakeAt = time.Time{}
	m.g.Pausing = false
	m.become(Running, "", "")
	m.advance()
}

func (m goalMove) wait(until time.Time, why string) {
	if m.State == Planning {
		m.halt(ReasonUsageLimit, "%s", why)
		return
	}
	m.WakeAt = until
	m.become(Waiting, ReasonUsageLimit, fmt.Sprintf("%s The loop goes on in %s; `rondo resume %s` tries now.",
		why, Duration(until.Sub(m.in.At).Round(time.Second)), m.Slug))
	m.say(Warn, "%s", m.Detail)
}

func (m goalMove) wake() {
	if m.Reason == ReasonUsageLimit && !m.in.At.Before(m.WakeAt) {
		m.goOn()
	}
}

func (m goalMove) placed(e Placed) {
	switch {
	case e.Waiting && m.State == Running:
		m.become(Waiting, ReasonNoWorker, noWorker(m.Spec.Pool))
		m.say(Warn, "%s", m.Detail)
	case e.Waiting && m.State == Planning:
		m.say(Warn, "%s", noWorker(m.Spec.Pool)) // A draft stays one.
	case !e.Waiting && m.Reason == ReasonNoWorker:
		m.become(Running, "", "")
	}
}

// halt brings the loop to rest. A preparation that halts leaves a draft.
func (m goalMove) halt(reason Reason, format string, args ...any) {
	detail := fmt.Sprintf(format, args...)
	m.g.Pausing, m.g.CheckOnly, m.WakeAt = false, false, time.Time{}
	if m.State == Planning {
		m.g.LastError = detail
		m.become(Planning, "", "The preparation did not finish. "+detail)
		m.say(Bad, "%s", m.Detail)
		return
	}
	m.become(Halted, reason, detail)
	m.say(Warn, "Halted: %s", detail)
	if reason != ReasonPaused && reason != ReasonInterrupted {
		m.do(Notify{Text: detail})
	}
}

func (m goalMove) haltPaused() {
	m.halt(ReasonPaused, "Paused, with its work saved. Go on with `%s`.", m.again())
}

// again is the command that takes the loop up where it halted.
func (m goalMove) again() string {
	if m.State == Planning {
		return "rondo prepare " + m.Slug
	}
	return "rondo resume " + m.Slug
}

func (m goalMove) block() {
	m.halt(ReasonBlocked, "The agent has a question. Answer it with `rondo resume %s --note ANSWER`.", m.Slug)
}
