package loop

import (
	"time"

	"github.com/rondo/rondo/internal/next"
)

// carryOn sets a resting loop running.
func (m goalTransition) carryOn() {
	m.WakeAt = time.Time{}
	m.g.Pausing = false
	if m.g.Following != nil {
		m.g.Following.Unread = true // It may have changed or ended meanwhile.
	}
	m.setState(Running, "", "")
	m.advance()
}

func (m goalTransition) placed(e Placed) {
	switch {
	case e.Waiting && m.State == Running:
		m.setState(Waiting, ReasonNoWorker, noWorker, startWorker(m.Spec.Pool))
		m.say(Warn, noWorker)
	case e.Waiting && m.State == Planning:
		m.say(Warn, noWorker) // A draft stays one.
	case !e.Waiting && m.Reason == ReasonNoWorker:
		m.setState(Running, "", "")
	}
}

// halt brings the loop to rest, after any tasks that it has running.
func (m goalTransition) halt(reason Reason, detail string, actions ...next.Action) {
	if m.tasksBusy() {
		m.g.List.Halting = &Halt{reason, detail, actions}
		m.windDown()
		return
	}
	m.haltNow(reason, detail, actions...)
}

// haltNow brings the loop to rest. A preparation that halts leaves a draft.
func (m goalTransition) haltNow(reason Reason, detail string, actions ...next.Action) {
	m.g.List.Halting = nil
	m.g.List.StopNow = false
	m.g.Pausing, m.g.CheckOnly, m.WakeAt = false, false, time.Time{}
	if m.State == Planning {
		m.g.LastError = detail
		m.setState(Planning, "", "The preparation did not finish. "+detail, actions...)
		m.say(Bad, "%s", m.Detail)
		return
	}
	m.setState(Halted, reason, detail, actions...)
	m.say(Warn, "Halted: %s", detail)
	if m.IsTask() {
		m.do(MoveBranch{})
	}
	if reason != ReasonPaused && reason != ReasonInterrupted {
		m.do(Notify{Text: detail, Next: m.Next})
	}
}

func (m goalTransition) haltPaused() {
	m.halt(ReasonPaused, "Paused, with its work saved.", m.again("Go on"))
}

// again is the action that takes the loop up where it halted.
func (m goalTransition) again(purpose string) next.Action {
	if m.State == Planning {
		return next.Prepare.To(purpose)
	}
	return next.Resume.To(purpose)
}

// onceMended is the purpose of going on after something that only the person can put right.
const onceMended = "When that is mended, go on"

func (m goalTransition) block() {
	m.halt(ReasonBlocked, "The agent has a question.", next.Resume.To("Answer it").With("note", "ANSWER"))
}

// mendByHand is how the person changes the work themselves.
func mendByHand() []next.Action {
	return []next.Action{next.Open.To("Mend it in a checkout"), next.Recheck.To("Then run the checks")}
}
