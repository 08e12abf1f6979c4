package loop

import (
	"fmt"
	"strconv"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

const maxFailures = 3

// Halt is why a loop halts, and what the person can do about it.
type Halt struct {
	Reason Reason        `json:"reason"`
	Detail string        `json:"detail"`
	Next   []next.Action `json:"next,omitempty"`
}

func (m goalTransition) haltFor(h Halt) { m.halt(h.Reason, h.Detail, h.Next...) }

// limit returns the limit that forbids another iteration. It has no reason if none does.
func (m goalTransition) limit() Halt {
	g := m.g
	switch _, affordable := m.Spec.Left(m.Usage); {
	case g.Adoption.AsIs:
		return m.cannotLandAsIs()
	case g.Streaks.Failures >= maxFailures:
		return m.failing()
	case g.Streaks.Stalls >= m.Spec.MaxStalls:
		return m.givingUp(ReasonStalled, "No progress in "+text.Count(g.Streaks.Stalls, "iteration")+".",
			next.Logs.To("Read why"), next.Resume.To("Steer the agent").With("note", "TEXT"))
	case !affordable:
		return m.overBudget()
	case g.Iteration >= m.Spec.MaxIterations:
		unmet := "The goal is not met after "
		if g.Following != nil {
			unmet = "The pull request needs more work after "
		} else if m.IsList() {
			unmet = "No task is left, but the work as a whole does not pass after "
		}
		return m.givingUp(ReasonOutOfIterations, unmet+text.Count(g.Iteration, "iteration")+".",
			next.Resume.To("Allow more").With("max-iterations", strconv.Itoa(g.Iteration+5)))
	}
	return Halt{}
}

// givingUp adds to a halt what else may stand in the loop's way.
func (m goalTransition) givingUp(reason Reason, detail string, actions ...next.Action) Halt {
	g := m.g
	if g.Failure.AsBefore {
		detail += " Only tests that failed before any work still fail."
		actions = append(actions, next.Edit.To("If they are not part of the goal, excuse them").WithSwitch("allow-failing"))
	}
	if verdict, _ := g.builtIn(ForTestChanges); verdict.Status == Failed {
		detail += " The judge finds that the goal does not require the agent's changes to the tests." + describeChanges(g.OpenChanges())
		actions = append(actions, next.Resume.To("If it does, allow them").With("unlock", "PATTERN"))
	}
	if len(g.NamedHidden) > 0 {
		detail += " " + hiddenHint(g.NamedHidden)
	}
	return Halt{reason, detail, actions}
}

func (m goalTransition) failing() Halt {
	detail := fmt.Sprintf("The agent failed %d times in a row: %s", m.g.Streaks.Failures, text.Sentence(m.g.LastError))
	return Halt{ReasonFailing, detail, []next.Action{m.again(onceMended)}}
}

func (m goalTransition) overBudget() Halt {
	raise := next.Edit.To("Raise the cap").With("max-tokens", "N")
	if limit := m.Spec.MaxCost; limit != nil && m.Usage.CostUSD >= *limit {
		raise = next.Edit.To("Raise the cap").With("max-cost", "USD")
	}
	detail := fmt.Sprintf("The budget is spent ($%.2f, %d tokens).", m.Usage.CostUSD, m.Usage.Tokens)
	return Halt{ReasonBudget, detail, []next.Action{raise, m.again("Then go on")}}
}

// allowOneMore makes room for an iteration that the person has asked for.
func (m goalTransition) allowOneMore() {
	m.Spec.MaxIterations = max(m.Spec.MaxIterations, m.g.Iteration+1)
	m.g.Streaks = Streaks{}
}

// chooseAgent gives a turn its agent. If none may be started, it halts or waits, and reports false.
func (m goalTransition) chooseAgent(w *ActiveStep) bool {
	profile, until, free := m.in.freeAgent(m.Spec, w.Kind.Role(), m.g.SetAside)
	switch _, affordable := m.Spec.Left(m.Usage); {
	case m.g.Streaks.Failures >= maxFailures:
		m.haltFor(m.failing())
	case !affordable:
		m.haltFor(m.overBudget())
	case m.in.DaySpent:
		m.halt(ReasonBudget, "Today's budget for all loops is spent. Raise daily_budget or daily_tokens in config.yaml or wait for tomorrow.",
			m.again("Then go on"))
	case !free:
		m.wait(ReasonUsageLimit, until, "The agent is at its usage limit.")
	default:
		w.Profile = profile
		if !w.byFallback(m.Spec) {
			m.g.SetAside = nil
		}
		return true
	}
	return false
}
