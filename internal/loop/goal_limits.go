package loop

import "fmt"

const maxFailures = 3

// limit returns the limit that forbids another iteration, if any does.
func (m goalMove) limit() (Reason, string) {
	g := m.g
	switch _, affordable := m.Spec.Left(m.Usage); {
	case g.Streaks.Failures >= maxFailures:
		return ReasonFailing, m.failingDetail()
	case g.Streaks.Stalls >= m.Spec.MaxStalls:
		return ReasonStalled, fmt.Sprintf("No progress in %s. Read why with `rondo logs %[2]s`, then steer with `rondo resume %[2]s --note TEXT`.%s",
			Count(g.Streaks.Stalls, "iteration"), m.Slug, m.waysOut())
	case !affordable:
		return ReasonBudget, m.budgetDetail()
	case g.Iteration >= m.Spec.MaxIterations:
		return ReasonOutOfIterations, fmt.Sprintf("The goal is not met after %s. Allow more with `rondo resume %s --max-iterations %d`.%s",
			Count(g.Iteration, "iteration"), m.Slug, g.Iteration+5, m.waysOut())
	}
	return "", ""
}

// waysOut says what else may stand in the way of a loop that gives up.
func (m goalMove) waysOut() (text string) {
	g := m.g
	if g.Failure.AsBefore {
		text += fmt.Sprintf(" Only tests that failed before any work still fail. If they are not part of the goal, "+
			"run `rondo edit %[1]s --allow-failing`, then `rondo resume %[1]s`.", m.Slug)
	}
	if verdict, _ := g.builtIn(ForTestChanges); verdict.Status == Failed {
		text += " The judge finds that the goal does not require the agent's changes to the tests." + describeChanges(g.OpenChanges())
	}
	if len(g.NamedHidden) > 0 {
		text += " " + hiddenHint(g.NamedHidden)
	}
	return text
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
