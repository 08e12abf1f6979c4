package loop

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// checked takes in a round.
func (m goalMove) checked(w Work, r Result, change *Change) {
	g := m.g
	switch {
	case r.End != EndFinished:
		m.haltOn(ReasonSetup, r)
		return
	case w.Stale:
		m.advance()
		return
	case w.Purpose == ForRoster:
		g.Relist = false
		m.advance()
		return
	case w.Purpose == ForMeasure:
		m.measured(w, r)
		return
	case w.Purpose == ForOriginals:
		if g.Proof.Touched = r.Touched; change != nil {
			g.Proof.Change = *change
		}
		if change != nil && change.Files == 0 {
			g.Origin.Tree = g.Tree // Undoing uncommitted changes leaves nothing to land.
		}
		if len(r.Touched) == 0 || len(m.Spec.Check) == 0 {
			g.Proof.Originals = true
			m.advance()
			return
		}
	}

	again := g.has(CheckCommand, Failed)
	green := m.score(w.Purpose, r)
	if c, ok := m.flaky(w.Purpose, r); ok && m.State != Planning {
		g.doubt()
		m.halt(ReasonFlaky, "Check %d (%s) both passed and failed on the same files, so it cannot say when the goal is met. Mend it in `rondo open %[3]s` and run `rondo recheck %[3]s`, or go on with `rondo resume %[3]s`.",
			c.ID, c.Run, m.Slug)
		return
	}
	g.Proof.Reran = again || !slices.ContainsFunc(g.Failure.Checks, func(c CheckResult) bool { return !c.Reran })

	altered := slices.DeleteFunc(slices.Clone(r.Altered), func(path string) bool { return slices.Contains(g.Scratch, path) })
	switch {
	case w.Purpose == ForBaseline:
		g.Scratch = r.Altered
		m.baselined(r, green)
	case green && len(altered) > 0:
		g.mark(CheckCommand, Failed)
		g.Failure.AtRunTime = true
		m.strike(altered)
	case w.Purpose == ForOriginals && !green:
		m.strike(r.Touched)
	case w.Purpose == ForOriginals:
		g.Proof.Originals = true
		m.advance()
	case w.Purpose == ForConfirm:
		g.Proof.Confirmed, g.Proof.Reran = green, true
		m.advance()
	default:
		m.advance()
	}
}

// score sets each command check's status from a round, and reports whether
// all passed. A check that the round does not mention did not pass.
func (m goalMove) score(p Purpose, r Result) (green bool) {
	g := m.g
	g.Failure = Failure{Setup: r.SetupFailure}
	g.mark(CheckCommand, Failed)
	for _, result := range r.Checks {
		c := g.check(result.ID)
		if c == nil || c.Status != Failed {
			continue
		}
		if c.PassedBefore = result.Passed; result.Passed {
			c.Status = Passed
		} else {
			result.Tests = nil
			g.Failure.Checks = append(g.Failure.Checks, result)
		}
	}
	green = r.SetupFailure == nil && !g.has(CheckCommand, Failed)
	m.report(p, r, green)
	return green
}

var roundTitles = map[Purpose]string{
	ForBaseline: "Baseline", ForRound: "Checks", ForOriginals: "With the locked files put back", ForConfirm: "On a clean checkout",
}

func (m goalMove) report(p Purpose, r Result, green bool) {
	title, total := roundTitles[p], len(m.Spec.Check)
	switch {
	case r.SetupFailure != nil:
		m.say(Bad, "%s: the setup step `%s` failed (%s)", title, r.SetupFailure.Run, r.SetupFailure.Cause)
	case total == 0:
	case green:
		m.say(Good, "%s: %d/%[2]d pass", title, total)
	default:
		var failed []string
		for _, c := range m.g.Failure.Checks {
			failed = append(failed, fmt.Sprintf("%s (%s)", m.g.check(c.ID).About, c.Cause))
		}
		m.say(Bad, "%s: %d/%d pass; failed: %s", title, total-len(failed), total, List(failed))
	}
}

// flaky finds a check that has now given two results on one tree, and
// remembers this round's results for the next time.
func (m goalMove) flaky(p Purpose, r Result) (CheckResult, bool) {
	g := m.g
	var known map[int]bool
	// With the originals back it is another tree, so only a rerun can tell.
	if i := slices.IndexFunc(g.Seen, func(v Visit) bool { return v.Tree == g.Tree }); i >= 0 && p != ForOriginals {
		known = g.Seen[i].Passed
		now := map[int]bool{}
		maps.Copy(now, known)
		for _, c := range r.Checks {
			now[c.ID] = c.Passed
		}
		g.Seen[i].Passed = now
	}
	for _, c := range r.Checks {
		if before, ok := known[c.ID]; c.Flaky || ok && before != c.Passed {
			return c, true
		}
	}
	return CheckResult{}, false
}

// forgetResults is for when a person has been at the loop: they may have mended
// the machine, so a new result on an old tree is no sign of flakiness.
func (g *Goal) forgetResults() {
	for i := range g.Seen {
		g.Seen[i].Passed = nil
	}
}

func (m goalMove) baselined(r Result, green bool) {
	g := m.g
	missing := slices.IndexFunc(r.Checks, func(c CheckResult) bool { return c.Exit == ExitNotFound })
	switch {
	case m.State == Planning, g.Anyway && !green:
	case r.SetupFailure != nil:
		m.haltSetup("The setup step `%s` failed (%s).%s", r.SetupFailure.Run, r.SetupFailure.Cause, lastLine(r.SetupFailure.Extract))
		return
	case missing >= 0:
		m.haltSetup("The check `%s` needs a program that is not installed.%s", r.Checks[missing].Run, lastLine(r.Checks[missing].Extract))
		return
	case green && m.Spec.Kind == KindGoal && len(m.Spec.Judge)+len(m.Spec.Manual) == 0 && !m.Spec.Measures():
		m.halt(ReasonAlreadyGreen, "Every check passes already, so these checks cannot tell when the goal is met. Add one with `rondo edit %[1]s --judge SENTENCE` and resume, or have tests written: `rondo start-over %[1]s`, then `rondo prepare %[1]s`.", m.Slug)
		return
	}
	g.Baselined, g.Relist = true, false
	m.advance()
}

func (m goalMove) haltSetup(format string, args ...any) {
	m.halt(ReasonSetup, "%s Mend that, or the loop with `rondo edit %[2]s`; `rondo resume %[2]s` goes on either way.", fmt.Sprintf(format, args...), m.Slug)
}

// maxStrikes gives the agent one chance to take back its edits to locked files.
const maxStrikes = 2

// strike is what follows checks that pass only through edits to locked files.
func (m goalMove) strike(locked []string) {
	g := m.g
	g.Failure.Locked, g.Proof.Reran = locked, true
	m.say(Warn, "%s", g.Failure.leaning())
	if g.Streaks.Strikes++; g.Streaks.Strikes < maxStrikes || m.onTrial() || g.Approval != nil {
		m.advance()
		return
	}
	m.halt(ReasonTestsChanged, "%s. Read them with `rondo diff %s`. If the goal needs them, accept them with `%s`; if not, run `rondo resume %[2]s --note TEXT`.",
		g.Failure.leaning(), m.Slug, m.unlockCommand())
}

func (f Failure) leaning() string {
	if f.AtRunTime {
		return "The checks pass, but the agent's code makes edits to locked files as they run: " + List(f.Locked)
	}
	return "The checks pass only with the agent's edits to locked files: " + List(f.Locked)
}

// lockedRemark names edits to locked files that stood in the way of the last round.
func (m goalMove) lockedRemark() string {
	if len(m.g.Failure.Locked) == 0 {
		return ""
	}
	return " " + m.g.Failure.leaning() + "."
}

func (m goalMove) unlockCommand() string {
	var b strings.Builder
	b.WriteString("rondo resume " + m.Slug)
	for _, path := range m.g.Failure.Locked {
		b.WriteString(" --unlock " + ShellQuote(PatternFor(path)))
	}
	return b.String()
}
