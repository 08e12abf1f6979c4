package loop

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// CheckKind says who decides a check.
type CheckKind string

// The kinds of check.
const (
	CheckCommand CheckKind = "command"
	CheckJudge   CheckKind = "judge"
	CheckManual  CheckKind = "manual"
)

// Status is what is known of a check on the loop's latest snapshot.
type Status string

// The statuses.
const (
	Pending  Status = "pending"
	Passed   Status = "passed"
	Failed   Status = "failed"
	Proposed Status = "proposed"
)

// Source says where a check comes from.
type Source string

// The sources. Rondo adds all but the first by itself.
const (
	Given          Source = ""
	Found          Source = "found" // the project's test command
	ForTheGoal     Source = "goal"
	ForTestChanges Source = "test_changes"
	ForSelfReview  Source = "self_review"
)

// The sentences of the checks that Rondo adds.
const (
	GoalIsMet       = "The goal is met"
	ChangesRequired = "The goal requires the changes to the tests and build files"
	SelfReview      = "The change does what the goal and the approved plan ask, " +
		"and has no defect that a careful reviewer would send it back for"
)

// Check is a condition of done.
type Check struct {
	// ID is never reused within a loop.
	ID     int       `json:"id"`
	Kind   CheckKind `json:"kind"`
	About  string    `json:"about"`
	Status Status    `json:"status"`
	// Command is set for a command check, and Reason once a judge has spoken.
	Command spec.Command `json:"command,omitzero"`
	Reason  string       `json:"reason,omitempty"`
	Source  Source       `json:"source,omitempty"`
	// PassedBefore is its result in the last round, on whatever tree, and Counted
	// says whether a test runner was seen there.
	PassedBefore bool     `json:"passed_before,omitempty"`
	Counted      bool     `json:"counted,omitempty"`
	Baseline     Baseline `json:"baseline,omitzero"`
}

// commandCheck returns the check that runs a command.
func commandCheck(c spec.Command, id int) Check {
	return Check{ID: id, Kind: CheckCommand, About: cmp.Or(c.About, c.Run), Command: c}
}

// identity is what stays the same about a check when its options are edited.
func (c Check) identity() string { return string(c.Kind) + ":" + cmp.Or(c.Command.Run, c.About) }

// reconcile makes the checks those that the spec and the facts call for. One
// that was there before keeps its id and status, and proposals stay.
func (g *Goal) reconcile(s spec.Spec) {
	old := map[string][]Check{}
	for _, c := range g.Checks {
		old[c.identity()] = append(old[c.identity()], c)
	}
	proposals := g.Where(CheckCommand, Proposed)
	g.Checks = nil
	add := func(c Check) {
		c.Status = Pending
		if same := old[c.identity()]; len(same) > 0 {
			old[c.identity()] = same[1:]
			c = c.inherit(same[0])
		} else {
			g.LastCheck++
			c.ID = g.LastCheck
		}
		proposals = slices.DeleteFunc(proposals, func(p Check) bool { return p.ID == c.ID })
		g.Checks = append(g.Checks, c)
	}
	if g.TestCommand != "" {
		add(Check{Kind: CheckCommand, About: g.TestCommand, Command: spec.Command{Run: g.TestCommand}, Source: Found})
	}
	for _, command := range s.Check {
		add(commandCheck(command, 0)) // add gives it its id.
	}
	if s.Kind == spec.KindPipeline {
		add(Check{Kind: CheckJudge, About: SelfReview, Source: ForSelfReview})
	}
	for _, sentence := range s.Judge {
		add(Check{Kind: CheckJudge, About: sentence})
	}
	for _, sentence := range s.Manual {
		add(Check{Kind: CheckManual, About: sentence})
	}
	noJudge := s.NoJudge || g.Adoption.AsIs || g.Unjudged != "" && g.Unjudged == g.Tree
	switch {
	case !g.checksCannotTell(s):
	case noJudge:
		add(Check{Kind: CheckManual, About: GoalIsMet, Source: ForTheGoal})
	default:
		add(Check{Kind: CheckJudge, About: GoalIsMet, Source: ForTheGoal})
	}
	if sentence := g.List.unjudgedSentence(); sentence != "" {
		add(Check{Kind: CheckManual, About: sentence, Source: ForTheGoal})
	}
	if len(g.changesToJudge()) > 0 && !noJudge {
		add(Check{Kind: CheckJudge, About: ChangesRequired, Source: ForTestChanges})
	}
	g.Checks = append(g.Checks, proposals...)
	g.applyVerdicts()
}

// inherit gives a check what is known of its earlier form.
func (c Check) inherit(old Check) Check {
	c.ID = old.ID
	c.Reason = old.Reason
	c.PassedBefore = old.PassedBefore
	c.Counted = old.Counted
	c.Baseline = old.Baseline
	c.Baseline.Current = old.Baseline.Current && c.Command == old.Command
	if old.Status != Proposed {
		c.Status = old.Status
	}
	return c
}

// checksCannotTell reports whether every check could pass with the goal unmet.
func (g *Goal) checksCannotTell(s spec.Spec) bool {
	if g.Following != nil && g.Following.NoGoal {
		return false
	}
	if !g.Baselined || g.Adoption.AsIs || s.Kind != spec.KindGoal || len(s.Judge)+len(s.Manual) > 0 || s.Measures() {
		return false
	}
	if s.Tasks != "" {
		return g.Iteration > 0 // Each task had its own judge, whose word stands until the list itself builds.
	}
	return s.AllowFailing || !slices.ContainsFunc(g.Commands(), func(c Check) bool {
		return c.Source == Given && (c.Baseline.Red || !c.Baseline.Tried)
	})
}

// builtIn returns the check that Rondo added for a purpose, if there is one.
func (g *Goal) builtIn(source Source) (Check, bool) {
	if i := slices.IndexFunc(g.Checks, func(c Check) bool { return c.Source == source }); i >= 0 {
		return g.Checks[i], true
	}
	return Check{}, false
}

// Where returns the checks of a kind that have any of the statuses.
func (g *Goal) Where(kind CheckKind, statuses ...Status) []Check {
	var found []Check
	for _, c := range g.Checks {
		if c.Kind == kind && slices.Contains(statuses, c.Status) {
			found = append(found, c)
		}
	}
	return found
}

// Commands returns the command checks that rounds run.
func (g *Goal) Commands() []Check { return g.Where(CheckCommand, Pending, Passed, Failed) }

func (g *Goal) has(kind CheckKind, status Status) bool { return len(g.Where(kind, status)) > 0 }

func (g *Goal) check(id int) *Check {
	if i := slices.IndexFunc(g.Checks, func(c Check) bool { return c.ID == id }); i >= 0 {
		return &g.Checks[i]
	}
	return nil
}

// mark gives every check of a kind, proposals apart, one status.
func (g *Goal) mark(kind CheckKind, status Status) {
	for i, c := range g.Checks {
		if c.Kind == kind && c.Status != Proposed {
			g.Checks[i].Status = status
		}
	}
}

// resetResults drops all that rounds have shown, so that it must be shown again.
func (g *Goal) resetResults() {
	g.Proof = Proof{}
	g.Checks = slices.DeleteFunc(g.Checks, func(c Check) bool { return c.Source == ForTestChanges })
	g.Metric.Samples = 0
	g.mark(CheckCommand, Pending)
	g.applyVerdicts()
}

// applyVerdicts sets each judge check from the verdict that stands for this tree and
// its sentence, so that no tree is judged until it gets lucky.
func (g *Goal) applyVerdicts() {
	g.mark(CheckJudge, Pending)
	standing := map[string]Verdict{}
	for _, v := range g.Verdicts {
		if v.Tree == g.Tree {
			standing[v.Sentence] = v
		}
	}
	for i, c := range g.Checks {
		if v, ok := standing[c.About]; ok && c.Kind == CheckJudge {
			g.Checks[i].Status, g.Checks[i].Reason = v.status(), v.Reason
		}
	}
}

// pick finds the check that a person names, among those that they can act on.
func pick(id int, among []Check, what string) (Check, error) {
	var choices []string
	for _, c := range among {
		if c.ID == id {
			return c, nil
		}
		choices = append(choices, c.label())
	}
	return Check{}, fault.Invalid("check", "there is no %s check %d", what, id).Among(choices...)
}

func (c Check) label() string { return fmt.Sprintf("%d (%s)", c.ID, text.Clip(c.About, 60)) }
