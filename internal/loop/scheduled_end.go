package loop

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// cutShort ends the run because one of its steps did not finish.
func (m scheduledTransition) cutShort(r Result) {
	switch r.End {
	case EndStopped:
		m.end(RunStopped)
	case EndInterrupted:
		m.s.ActiveRun.Error = "The server stopped during the run. What it had done is saved."
		m.end(RunInterrupted)
	default:
		m.fail(r.End, cmp.Or(r.Error, string(r.End)), r.Next...)
	}
}

func (m scheduledTransition) fail(reason End, cause string, actions ...next.Action) {
	m.s.ActiveRun.Next = next.OnLoop(m.Slug, actions)
	m.s.ActiveRun.Reason = reason
	m.s.ActiveRun.Error = text.Clip(cause, spec.MaxNote)
	m.end(RunFailed)
}

// failEarly fails a run in its gate or its setup.
func (m scheduledTransition) failEarly(reason End, cause string) {
	if m.s.ActiveRun.Worked || !m.retryWithoutNetwork(cause) {
		m.fail(reason, cause)
	}
}

func (m scheduledTransition) skip(why string, actions ...next.Action) {
	m.s.ActiveRun.Next = next.OnLoop(m.Slug, actions)
	m.s.ActiveRun.Summary = why
	m.end(RunSkipped)
}

// skipGated skips a run because of the loop's own condition.
func (m scheduledTransition) skipGated(why string) {
	if m.retryWithoutNetwork(why) {
		return
	}
	m.s.ActiveRun.Gated = true
	m.skip(why)
}

// end moves the run into the history, and tells the person only if it matters.
func (m scheduledTransition) end(status RunStatus) {
	s, run, worked := m.s, m.s.ActiveRun.Run, m.s.ActiveRun.Worked
	if retried := status == RunSkipped && run.Reason == EndOutage; !retried && (run.Trigger == BySchedule || worked) {
		s.Outages = 0
	}
	run.Status = status
	run.EndedAt = m.in.At
	if closed := s.ActiveRun.Closed; run.Failed() && len(closed) > 0 {
		run.Next = append(next.OnLoop(m.Slug, closed.lend(m.Spec.With)), run.Next...)
		if cause := cmp.Or(run.Error, run.Summary, reportedFailure); !strings.Contains(cause, closed.Hint()) {
			run.Error = strings.TrimRight(text.Clip(cause, spec.MaxNote), ".") + closed.Hint()
		}
	}
	s.ActiveRun = nil
	s.Last = run.brief()
	m.do(KeepRun{Run: run})

	switch {
	case run.Failed():
		m.say(Bad, "Run %d %s", run.Number, run.Standing())
		m.failed(run, worked)
	case status == RunCompleted:
		m.say(Good, "Run %d %s", run.Number, run.Standing())
		m.succeeded(run)
	default:
		m.say(Info, "Run %d %s", run.Number, run.Standing())
		if run.Trigger == BySchedule && status != RunStopped && !run.Gated {
			m.alertIfLastTime(run.Number, cmp.Or(run.Error, run.Summary))
		}
	}
	m.release()
}

func (m scheduledTransition) succeeded(run Run) {
	s := m.s
	s.Failures = 0
	s.Pending = nil // A run by hand has done its job.
	if run.From == m.Spec.From {
		s.Seen = BranchState{Commit: run.Base, At: run.StartedAt}
	}
	// Failures are over, and so is a single time that was missed. All else waits until the person has seen it.
	m.Alerts = m.Alerts.without(AlertFailed)
	if m.hadLastTime() && run.Trigger == ByHand {
		m.Alerts = m.Alerts.without(AlertMissed)
	}
	if run.Outcome == OutcomeAttention {
		m.alert(AlertAttention, run.Number, fmt.Sprintf("Run %d needs your attention", run.Number), run.Summary)
	}
}

const reportedFailure = "the agent reported that it could not do the job"

var pauseReasons = map[End]Reason{EndLogin: ReasonLogin, EndBilling: ReasonBilling, EndSetup: ReasonSetup}

func (m scheduledTransition) failed(run Run, worked bool) {
	s, cause := m.s, cmp.Or(run.Error, run.Summary, reportedFailure)
	// It has cost nothing, and will mend itself, so it is no reason to pause the loop.
	if run.Reason == EndOutage && !worked {
		m.alertOnce(AlertFailed, run.Number, fmt.Sprintf("Run %d failed", run.Number), cause, run.Next...)
		return
	}
	if run.Reason != EndUsageLimit {
		s.Failures++
	}
	if s.Failures < maxFailures || m.State != Active || s.Manual {
		m.alert(AlertFailed, run.Number, fmt.Sprintf("Run %d failed", run.Number), cause, run.Next...)
		return
	}
	m.switchOff(cmp.Or(pauseReasons[run.Reason], ReasonFailing),
		fmt.Sprintf("Paused after %d failures in a row: %s", s.Failures, text.Sentence(cause)), next.Resume.To(onceMended))
	m.say(Bad, "Paused after %d failures in a row", s.Failures)
	m.Alerts = m.Alerts.without(AlertFailed) // The next entry counts them.
	m.alert(AlertPaused, run.Number, "Paused itself", m.Detail, m.Next...)
}

// alert tells the person, and adds an entry to their inbox.
func (m scheduledTransition) alert(kind AlertKind, run int, title, content string, actions ...next.Action) {
	m.do(Notify{Kind: string(kind), Title: title, Text: content, Next: next.OnLoop(m.Slug, actions)})
	m.addToInbox(kind, run, title, content, actions)
}

// alertOnce is alert for what can happen every few minutes. While the inbox has an entry of the kind, it is only counted there.
func (m scheduledTransition) alertOnce(kind AlertKind, run int, title, content string, actions ...next.Action) {
	if len(m.Alerts.without(kind)) == len(m.Alerts) {
		m.alert(kind, run, title, content, actions...)
	} else {
		m.addToInbox(kind, run, title, content, actions)
	}
}

func (m scheduledTransition) addToInbox(kind AlertKind, run int, title, content string, actions []next.Action) {
	actions = next.OnLoop(m.Slug, actions)
	if kind != AlertPaused {
		content = title + ". " + text.Clip(content, 1000)
	}
	m.Alerts = m.Alerts.with(Alert{Kind: kind, Run: run, Text: content, Next: actions, At: m.in.At})
}
