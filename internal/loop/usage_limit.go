package loop

import (
	"maps"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// freeAgent returns the first of a role's agents that is neither at its usage limit nor set aside. If there is none, it
// returns when the first limit lifts.
func (in Input) freeAgent(s spec.Spec, role spec.Role, setAside []string) (_ spec.Profile, until time.Time, ok bool) {
	for i, p := range s.ProfilesFor(role) {
		switch lifts := in.Limits[p.Agent]; {
		case i > 0 && slices.Contains(setAside, p.Agent):
		case !lifts.After(in.At):
			return p, time.Time{}, true
		case until.IsZero() || lifts.Before(until):
			until = lifts
		}
	}
	return spec.Profile{}, until, false
}

// setLimit records until when an agent is at its usage limit, for the rest of this event too. A zero time lifts the limit.
func (m *transition) setLimit(agent string, until time.Time) {
	m.do(Limit{Agent: agent, Until: until})
	limits := map[string]time.Time{}
	maps.Copy(limits, m.in.Limits)
	limits[agent] = until
	m.in.Limits = limits
}

// liftLimits lets the agents of some roles be tried again at once.
func (m *transition) liftLimits(roles ...spec.Role) {
	for _, role := range roles {
		for _, p := range m.Spec.ProfilesFor(role) {
			if m.in.Limits[p.Agent].After(m.in.At) {
				m.setLimit(p.Agent, time.Time{})
			}
		}
	}
}

// byFallback reports whether a turn was taken by another agent than its role's own.
func (w ActiveStep) byFallback(s spec.Spec) bool {
	return w.Agent != "" && w.Agent != s.ProfileFor(w.Kind.Role()).Agent
}

// brokenFallback reports whether a turn showed that a fallback cannot work until the person mends something. It is then set
// aside, since naming a fallback must not stop a loop that would have waited for the reset without one.
func brokenFallback(s spec.Spec, w ActiveStep, r Result) bool {
	return w.byFallback(s) && slices.Contains([]End{EndLogin, EndBilling, EndUnavailable}, r.End)
}

func setAsideWords(w ActiveStep, r Result) string {
	return "The fallback " + agentName(w.Agent) + " cannot be used: " + text.Sentence(r.Error)
}

// agentName shortens a name, which can be a whole shell line.
func agentName(agent string) string { return spec.Profile{Agent: agent}.Who() }

var backoff = []time.Duration{5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour}

// Refusals counts the usage limits that an agent has met in a row.
type Refusals struct {
	Count int `json:"count,omitempty"`
	// Guesses is how many of them gave no reset time that could be believed.
	Guesses int `json:"guesses,omitempty"`
}

// retryAt counts a refusal, and says when to try again. A near reset time is
// taken at its word only once, so that a wrong one cannot cause a storm of retries.
func (r *Refusals) retryAt(now, reset time.Time) time.Time {
	guess := now.Add(backoff[min(r.Guesses, len(backoff)-1)])
	r.Count++
	if reset.After(guess) || reset.After(now) && r.Count == 1 {
		return reset
	}
	r.Guesses++
	return guess
}
