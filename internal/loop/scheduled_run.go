package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// begin starts a run, or skips it if its agent could not take a turn.
func (m scheduledTransition) begin(trigger Trigger) {
	s := m.s
	s.Runs++
	s.ActiveRun = &ActiveRun{
		Run:  Run{Number: s.Runs, Status: RunRunning, Trigger: trigger, From: m.Spec.From, Profile: m.Spec.Profile, StartedAt: m.in.At},
		Spec: m.Spec,
	}
	switch _, until, free := m.in.freeAgent(m.Spec, spec.RoleRun, nil); {
	case !free && !m.Spec.Guards():
		m.endAtUsageLimit(until, "")
	case m.in.DaySpent && !m.Spec.Guards():
		s.ActiveRun.Reason = EndOverBudget
		m.skip("Today's budget for all loops is spent. Raise daily_budget or daily_tokens in config.yaml, or wait for tomorrow.")
	case m.Alerts.full() && !m.Spec.Guards():
		m.skipForFullInbox()
	default:
		s.Began = m.in.At
		m.say(Info, "Run %d", s.Runs)
		m.advance()
	}
}

// skipForFullInbox bounds the inbox without dropping a finding. It sends one notice, however many runs it skips.
func (m scheduledTransition) skipForFullInbox() {
	why := fmt.Sprintf("The inbox holds %d findings of this loop, and runs are skipped until there is room.", MaxFindings)
	dismiss := next.Dismiss.To("Once you have read them, clear them")
	if m.s.Last == nil || m.s.Last.Real() {
		m.alert(AlertMissed, m.s.Runs, "Its inbox is full", why, dismiss)
	}
	m.skip(why, dismiss)
}

// advance takes the first step that the run still needs. What costs nothing
// comes first, so that it can spare the rest.
func (m scheduledTransition) advance() {
	s, p := m.s, m.s.ActiveRun
	switch {
	case p.Base == "":
		m.step(StepFetch, "")
	case p.Spec.IfChanged && p.Base == s.Seen.Commit, p.Spec.Guards() && p.Base == s.Guard.Checked:
		m.skipGated(p.From + " has not moved.")
	case p.Spec.If != "" && !p.Admitted:
		m.step(StepGate, p.Base)
	case p.Spec.Guards():
		m.advanceGuard()
	case p.Spec.Destination != "" && !p.Arrived:
		m.openDestination()
	default:
		m.beginTurn()
	}
}

// beginTurn starts the run's agent, on what an earlier one left of the run if there was one.
func (m scheduledTransition) beginTurn() {
	p := m.s.ActiveRun
	profile, until, free := m.in.freeAgent(p.Spec, spec.RoleRun, p.SetAside)
	if !free {
		m.endAtUsageLimit(until, "")
		return
	}
	if profile.Agent != p.Agent && profile.Agent != p.Spec.Agent {
		m.remark(fmt.Sprintf("The agent is at its usage limit, so the run goes on with the fallback %s.", agentName(profile.Agent)))
	}
	p.Profile = profile
	p.Step = m.NextStep(StepRun)
	p.Remembers = !p.Spec.NoMemory
	p.Memory = m.s.Memory
	m.step(StepRun, cmp.Or(p.Commit, p.Foundation().Commit))
}

// step orders the run's next step. One that works on a commit has a transcript.
func (m scheduledTransition) step(purpose StepKind, commit string) {
	p := m.s.ActiveRun
	if commit != "" {
		p.Steps = append(p.Steps, m.NextStep(purpose))
	}
	m.do(KeepRun{Run: p.Run})
	w := ActiveStep{Kind: purpose, Number: p.Number}
	if purpose.Role() != "" {
		w.Profile = p.Profile
	}
	m.beginOn(commit, w)
}

func (m scheduledTransition) fetched(e Fetched) {
	if _, r := m.endStep(Result{End: EndFinished}); r.End != EndFinished {
		m.cutShort(r)
		return
	}
	p := m.s.ActiveRun
	p.Base = e.News.To
	p.News = e.News
	p.Destination = e.Destination
	p.Search.Suspects = e.Suspects
	p.Search.Installs = e.Installs
	if e.News.Stale != "" {
		m.remark(e.News.Stale)
	}
	p.On = e.On
	if e.RequestClosed {
		m.s.Request = OwnRequest{}
	}
	for _, remark := range e.Remarks {
		m.remark(remark)
	}
	m.advance()
}

func (m scheduledTransition) remark(text string) {
	m.s.ActiveRun.Remarks = append(m.s.ActiveRun.Remarks, text)
	m.say(Warn, "%s", text)
}

func (m scheduledTransition) placed(e Placed) {
	m.ActiveStep.Unplaced = e.Waiting
	if e.Waiting {
		m.say(Warn, noWorker)
	}
}

func (m scheduledTransition) report(e Report) error {
	outcomes := []Outcome{OutcomeOK, OutcomeNothing, OutcomeAttention, OutcomeFailed}
	outcome := Outcome(strings.ToLower(string(e.Outcome)))
	if !slices.Contains(outcomes, outcome) {
		return fault.Invalid("outcome", "there is no outcome called %q", text.Clip(string(e.Outcome), 40)).Among(text.Strings(outcomes)...)
	}
	if err := spec.CheckLength("summary", e.Summary, spec.MaxText); err != nil {
		return err
	}
	m.s.ActiveRun.Outcome = outcome
	m.s.ActiveRun.Summary = strings.TrimSpace(e.Summary)
	return nil
}

// finished takes in the result of a step, and goes on from there.
func (m scheduledTransition) finished(e Finished) {
	w, r := m.endStep(e.Result)
	if m.s.ActiveRun != nil {
		m.s.ActiveRun.Closed = r.closed()
	}
	switch {
	case w.Kind == StepRelease:
		if r.End == EndInterrupted {
			m.release()
		}
	case r.End == EndLost:
		m.lost(r)
	case w.Kind == StepRun:
		m.ran(w, r)
	case r.End != EndFinished:
		m.cutShort(r)
	case w.Kind == StepDestination:
		m.destinationOpened()
	case w.Kind == StepBisect:
		m.narrow(w, r)
	case r.SetupFailure != nil:
		m.failEarly(EndSetup, "The setup step "+r.SetupFailure.complaint())
	case w.Kind == StepGate:
		m.gated(r)
	case w.Kind == StepRound:
		m.checked(r)
	case w.Kind == StepWithdraw:
		m.repairClosed()
	default:
		m.fail(EndFailed, fmt.Sprintf("A step of the kind %q has no place in a run.", w.Kind))
	}
}

// lost starts a step again. Of the lost attempt only its cost counts: its
// report speaks of files and memory that never arrived.
func (m scheduledTransition) lost(r Result) {
	p := m.s.ActiveRun
	p.Usage = p.Plus(r.Usage)
	p.Outcome = ""
	p.Summary = ""
	if _, affordable := p.Spec.Left(p.Usage); !affordable {
		m.fail(EndOverBudget, text.Sentence(r.Error)+" It had spent the run's budget.")
	} else if m.mayRepeat(&p.Losses) {
		m.advance()
	} else {
		m.cutShort(r)
	}
}

func (c CheckResult) complaint() string {
	return fmt.Sprintf("`%s` failed (%s).%s", text.Clip(c.Run, 200), c.Cause, text.TellingLine(c.Extract))
}

// gateSaysNo is the one exit code by which a gate says no. Any other but 0 is a
// broken gate, which must not pass for a quiet day.
const gateSaysNo = 1

func (m scheduledTransition) gated(r Result) {
	if len(r.Checks) == 0 {
		m.fail(EndFailed, "The gate did not run.")
		return
	}
	m.s.ActiveRun.GateOutput = r.Checks[0].Extract
	switch {
	case r.Checks[0].Passed:
		m.s.ActiveRun.Admitted = true
		m.advance()
	// A tool that is refused its login may exit 1 too.
	case r.Checks[0].Exit == gateSaysNo && len(r.Checks[0].Closed) == 0:
		m.skipGated("The gate said no." + text.TellingLine(r.Checks[0].Extract))
	default:
		m.failEarly(EndFailed, "The gate "+r.Checks[0].complaint())
	}
}

// ran takes in the agent's turn. What it left is kept however it ended.
func (m scheduledTransition) ran(w ActiveStep, r Result) {
	p := m.s.ActiveRun
	p.Worked = p.Worked || r.Usage.Tokens > 0 || r.Notes != nil || p.Outcome != "" || r.Commit != "" && r.Commit != p.Foundation().Commit
	p.Commit = cmp.Or(r.Commit, p.Commit)
	p.Session = r.Session
	p.Usage = p.Plus(r.Usage)
	p.Summary = cmp.Or(p.Summary, text.Clip(strings.TrimSpace(r.Reply), spec.MaxText))
	if r.Commit != "" {
		m.Commit = r.Commit
		m.do(MoveBranch{})
	}
	m.takeMemory(r)
	if r.End != EndUsageLimit {
		m.s.Refusals = Refusals{}
	}

	switch {
	case r.End == EndUsageLimit:
		m.setLimit(p.Agent, m.s.Refusals.retryAt(m.in.At, r.ResetAt))
		m.changeAgent(r, text.Sentence(r.Error))
	case brokenFallback(p.Spec, w, r):
		p.SetAside = append(slices.Clip(p.SetAside), w.Agent)
		m.remark(setAsideWords(w, r))
		m.changeAgent(r, setAsideWords(w, r))
	case r.End == EndOutage:
		if p.Worked || !m.retryAfterOutage(OutageWords(r)) {
			m.fail(r.End, OutageWords(r))
		}
	case r.End == EndDaySpent && !p.Worked:
		p.Reason = EndOverBudget
		m.skip("No turn was started: " + text.Sentence(r.Error))
	case r.End == EndAsked:
		m.fail(r.End, "The agent asked for something, and nobody can answer during a run: "+cmp.Or(r.Question, r.Error))
	case r.SetupFailure != nil:
		m.failEarly(EndSetup, "The setup step "+r.SetupFailure.complaint())
	case r.End != EndFinished:
		m.cutShort(r)
	case len(r.Denied) > 0:
		m.fail(EndAsked, "The agent asked for a permission that the loop does not have: "+text.List(r.Denied)+".",
			next.Edit.To("Grant a tool").With("allow", "TOOL"), next.Edit.To("Or a folder").With("writable", "DIR"))
	default:
		m.completed()
	}
}
