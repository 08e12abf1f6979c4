package loop

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// Builder is an agent that worked on an iteration. An iteration has several if a usage limit cut one short.
type Builder struct {
	Iteration int    `json:"iteration"`
	Agent     string `json:"agent"`
}

func (g *Goal) noteBuilder(w ActiveStep) {
	if b := (Builder{w.Number, w.Agent}); b.Agent != "" && !slices.Contains(g.Builders, b) {
		g.Builders = append(slices.Clip(g.Builders), b)
	}
}

func (m goalTransition) metUsageLimit(w ActiveStep, r Result) {
	agent := cmp.Or(w.Agent, m.Spec.ProfileFor(w.Kind.Role()).Agent)
	m.setLimit(agent, m.g.Streaks.Refusals.retryAt(m.in.At, r.ResetAt))
	m.changeAgent(w, text.Sentence(r.Error))
}

func (m goalTransition) setAside(w ActiveStep, r Result) {
	m.g.SetAside = append(slices.Clip(m.g.SetAside), w.Agent)
	m.changeAgent(w, setAsideWords(w, r))
}

// changeAgent has another agent take the turn that one could not, or waits until there is one.
func (m goalTransition) changeAgent(w ActiveStep, why string) {
	switch _, until, ok := m.in.freeAgent(m.Spec, w.Kind.Role(), m.g.SetAside); {
	case m.g.Pausing:
		m.haltPaused()
	case ok:
		m.say(Warn, "%s", why)
		m.repeat(w)
	default:
		m.wait(ReasonUsageLimit, until, why)
	}
}

func (m goalTransition) metOutage(r Result) {
	outage := &m.g.Streaks.Outage
	switch pause, ok := outage.NextPause(); {
	case m.g.Pausing:
		m.haltPaused()
	case ok:
		m.wait(ReasonOutage, m.in.At.Add(pause), OutageWords(r))
	default:
		detail := fmt.Sprintf("%s The loop has tried %d times in over %s.", OutageWords(r), outage.Tries, spec.Duration(maxOutage))
		m.halt(ReasonFailing, detail, m.again("When it is back, go on"))
	}
}

// landingMetOutage has a landing that nobody watches try again. A person who has just approved is told at once.
func (m goalTransition) landingMetOutage(r Result) {
	switch pause, ok := m.g.Streaks.Outage.NextPause(); {
	case !ok || !m.g.Approval.Unattended:
		m.g.Streaks.Outage = Outage{}
		m.notLanded(r.Error, r.Next...)
	case m.g.Pausing:
		m.haltPaused()
	default:
		m.wait(ReasonOutage, m.in.At.Add(pause), "It has not landed yet: "+text.Sentence(text.Title(r.Error, 300)))
	}
}

func (m goalTransition) wait(reason Reason, until time.Time, why string) {
	if m.State == Planning {
		m.halt(reason, why, m.again("Try again"))
		return
	}
	m.WakeAt = until
	left := spec.Duration(until.Sub(m.in.At).Round(time.Second))
	m.setState(Waiting, reason, fmt.Sprintf("%s The loop goes on in %s.", why, left), next.Resume.To("Try now"))
	m.say(Warn, "%s", m.Detail)
}

// WaitsForAgent reports whether a loop with this reason goes on when its agent can work again, which the person can try early.
func (r Reason) WaitsForAgent() bool { return r == ReasonUsageLimit || r == ReasonOutage }

func (m goalTransition) wake() {
	if m.Reason == ReasonPullRequest {
		m.pollIfDue()
	}
	if m.Reason.WaitsForAgent() && !m.in.At.Before(m.WakeAt) {
		m.carryOn()
	}
}
