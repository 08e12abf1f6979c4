package loop

import (
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/text"
)

// Goal is the progress of a goal loop or a pipeline. It holds facts, never a
// place in a program: advance works out the next step from them, so a loop
// can be stopped, edited or restarted between any two steps.
type Goal struct {
	Sealing
	// Start is Origin as it was at first, before a moved base was taken in.
	Start Origin `json:"start,omitzero"`
	// Sealed is false while Sealing is out of date.
	Sealed bool `json:"sealed,omitempty"`
	// Started is set once the loop has left planning and fixed what is hidden.
	Started   bool `json:"started,omitempty"`
	Baselined bool `json:"baselined,omitempty"`
	// Scratch lists the sealed files that the checks altered even in the
	// baseline, and so by no doing of the agent's.
	Scratch []string `json:"scratch,omitempty"`

	Iteration int     `json:"iteration,omitempty"`
	Tree      string  `json:"tree,omitempty"`
	Checks    []Check `json:"checks,omitempty"`
	LastCheck int     `json:"last_check,omitempty"`
	Proof     Proof   `json:"proof,omitzero"`
	// Seen lists the trees that the loop has been at, oldest first.
	Seen     []Visit   `json:"seen,omitempty"`
	Verdicts []Verdict `json:"verdicts,omitempty"`
	// Carried is what the new tests were shown to do before the work was combined with a newer base.
	Carried CarriedProof `json:"carried,omitzero"`
	// Unjudged is the tree on which the judge gave no verdict, so that the person decides.
	Unjudged string `json:"unjudged,omitempty"`
	// Accepted holds the test changes that the person has accepted in the present work.
	Accepted []TestChange `json:"accepted,omitempty"`
	// LeftOut lists all that builds wrote and no snapshot holds.
	LeftOut []string `json:"left_out,omitempty"`
	// NamedHidden lists the hidden files that the output of a build has named.
	NamedHidden []string `json:"named_hidden,omitempty"`

	// What the next build is told.
	Failure   Failure  `json:"failure,omitzero"`
	Notes     []Note   `json:"notes,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"`
	Denied    []string `json:"denied,omitempty"`
	Dropped   []string `json:"dropped,omitempty"`

	// Builders lists who worked on each iteration.
	Builders []Builder `json:"builders,omitempty"`
	// SetAside lists the fallbacks that cannot work, until a role's own agent is tried again.
	SetAside []string `json:"set_aside,omitempty"`

	Streaks Streaks `json:"streaks,omitzero"`
	// BuildRequired asks for a build whatever the checks say.
	BuildRequired bool `json:"owed,omitempty"`
	// Pausing halts the loop before its next step.
	Pausing bool `json:"pausing,omitempty"`
	// CheckOnly halts it before its next build.
	CheckOnly bool `json:"check_only,omitempty"`
	// Obstacle identifies what kept the checks from running at the baseline, until
	// they run. BuildAnyway allows one build in spite of it.
	Obstacle    string `json:"obstacle,omitempty"`
	BuildAnyway bool   `json:"anyway,omitempty"`
	Question    string `json:"question,omitempty"`
	// LastError is why the last agent step failed, or the last landing.
	LastError string `json:"last_error,omitempty"`

	// Summary is the preparing agent's; Reply is the builder's last message.
	Summary string `json:"summary,omitempty"`
	Reply   string `json:"reply,omitempty"`
	Plan    Plan   `json:"plan,omitzero"`
	Metric  Metric `json:"metric,omitzero"`

	// Adoption is set if the work began as that of a scheduled loop's run.
	Adoption Adoption `json:"adoption,omitzero"`

	// JudgeDigest is the judge's account of the work.
	JudgeDigest string    `json:"judge_digest,omitempty"`
	Approval    *Approval `json:"approval,omitempty"`
	// Asked is the latest approval as it was given, so that a second try can start from the same choices.
	Asked Approval `json:"asked,omitzero"`
	// Lapsed says why that approval ended with the agent changing the work again.
	Lapsed  string   `json:"lapsed,omitempty"`
	Landing *Landing `json:"landing,omitempty"`
	// Following is set once the loop follows a pull request.
	Following *Following `json:"following,omitempty"`

	// List is for a loop that works through a task list, and Task is set in the loop of each of its tasks.
	List List        `json:"list,omitzero"`
	Task *Assignment `json:"task,omitempty"`
}

// Sealing is where a loop starts, and how it is sealed there.
type Sealing struct {
	Origin   Origin    `json:"origin,omitzero"`
	Seal     Seal      `json:"seal,omitzero"`
	Installs []Install `json:"installs,omitempty"`
	// TestCommand is the check that Rondo found, for a loop that was given none.
	TestCommand string `json:"test_command,omitempty"`
	// GoalTests lists the test files that the person or a preparation brought for the goal.
	// Their failures at the baseline are what is to be mended, and are not excused.
	GoalTests []string `json:"goal_tests,omitempty"`
	// Submodules is set if the project has any.
	Submodules bool `json:"submodules,omitempty"`
}

// Origin is the point that a loop's work is measured from.
type Origin struct {
	// Branch is where the work lands, and Base the commit of it that the work contains.
	Branch string `json:"branch,omitempty"`
	Base   string `json:"base,omitempty"`
	// Commit is Base, with any uncommitted changes and prepared tests on top.
	Commit string `json:"commit,omitempty"`
	// Dirty is the commit that took in the uncommitted changes, if one did.
	Dirty string `json:"dirty,omitempty"`
	// Tree is the tree in which nothing has been achieved yet.
	Tree string `json:"tree,omitempty"`
}

// Pinned reports whether the origin holds work that is not on its branch, and
// so cannot follow that branch until the loop starts.
func (o Origin) Pinned() bool { return o.Commit != o.Base }

// Proof is what is known of the present tree beyond its first round. A new
// tree, or a new check list, starts with none.
type Proof struct {
	// Reran is set when every failed check has failed twice.
	Reran bool `json:"reran,omitempty"`
	// Clean is set when the checks' results are from a clean checkout.
	Clean bool `json:"confirmed,omitempty"`
	// NoProgress is set when just the same tests fail as in the round before.
	NoProgress bool `json:"no_progress,omitempty"`
	// Originals is set once the work has been compared with the original tests.
	Originals bool `json:"originals,omitempty"`
	// Doubts is set if a quick round with the originals showed something amiss, so that a whole one has to decide.
	Doubts *Doubts `json:"doubts,omitempty"`
	// Edited lists the locked files that were edited, other than new tests, and
	// Rewritten those that the agent's code alters as the checks run.
	Edited    []string `json:"touched,omitempty"`
	Rewritten []string `json:"rewritten,omitempty"`
	// CIFiles lists the files that CI relies on and that the work changes, if it would go to a pull request unread.
	CIFiles []string `json:"ci_files,omitempty"`
	// WithNewTests lists the checks whose new tests have yet to be tried without
	// the change. Tried is set once they have been.
	WithNewTests []int `json:"with_new_tests,omitempty"`
	Tried        bool  `json:"tried,omitempty"`
	// JudgeTries counts the judge's turns that ended without every verdict.
	JudgeTries int      `json:"judge_tries,omitempty"`
	Evidence   Evidence `json:"evidence,omitzero"`
	Change     Change   `json:"change,omitzero"`
	// Unchecked is the part of a task's Edited whose tests could not run.
	Unchecked []string `json:"unchecked,omitempty"`
	// ToOriginals is the part of a list's test changes that its own round found.
	ToOriginals []TestChange `json:"to_originals,omitempty"`
	// Before lists a list's commits whose originals have yet to be tried on the whole of its work.
	Before []TaskCommit `json:"before,omitempty"`
}

// Change sums up a diff.
type Change struct {
	Files   int `json:"files"`
	Added   int `json:"added"`
	Deleted int `json:"deleted"`
	// Largest names the few files with the most changed lines.
	Largest []string `json:"largest,omitempty"`
}

func (c Change) String() string {
	return fmt.Sprintf("%s, +%d -%d", text.Count(c.Files, "file"), c.Added, c.Deleted)
}

// Failure is what went wrong in the last round.
type Failure struct {
	Setup  *CheckResult  `json:"setup,omitempty"`
	Checks []CheckResult `json:"checks,omitempty"`
	// Tests is a digest of the tests that failed, if any is known by name.
	Tests string `json:"tests,omitempty"`
	// AsBefore is set when only tests failed, and each of them failed at the baseline too.
	AsBefore bool `json:"as_before,omitempty"`
}

// Note is something that the person told the agent.
type Note struct {
	Text string `json:"text"`
	// Question is what it answers, if anything.
	Question string `json:"question,omitempty"`
	// Iteration is the first one that was given the note, or 0.
	Iteration int `json:"iteration,omitempty"`
}

// Streaks count what has gone wrong in a row. Resuming resets them.
type Streaks struct {
	Stalls   int      `json:"stalls,omitempty"`
	Failures int      `json:"failures,omitempty"`
	Refusals Refusals `json:"refusals,omitzero"`
	Outage   Outage   `json:"outage,omitzero"`
	Losses   int      `json:"losses,omitempty"`
}

// Plan is a pipeline's plan.
type Plan struct {
	Text     string `json:"text,omitempty"`
	Approved bool   `json:"approved,omitempty"`
	// Corrections are the person's, not yet worked in.
	Corrections string `json:"corrections,omitempty"`
	// Objections counts the self reviews that failed.
	Objections int `json:"objections,omitempty"`
}

func (g *Goal) clone() *Goal {
	c := *g
	c.Checks, c.Seen, c.Notes = slices.Clone(g.Checks), slices.Clone(g.Seen), slices.Clone(g.Notes)
	c.Verdicts, c.Metric.Attempts = slices.Clone(g.Verdicts), slices.Clone(g.Metric.Attempts)
	if g.Approval != nil {
		c.Approval = new(*g.Approval)
	}
	c.List.Tasks = slices.Clone(g.List.Tasks)
	if g.Task != nil {
		c.Task = new(*g.Task)
	}
	if g.Following != nil {
		c.Following = g.Following.clone()
	}
	return &c
}

// Edited reports whether any of the paths is a locked file that the agent is
// known to have edited.
func (g *Goal) Edited(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return slices.Contains(g.Proof.Edited, path) })
}
