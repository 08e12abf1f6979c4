package loop

import (
	"fmt"
	"time"
)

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
