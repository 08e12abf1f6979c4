package loop

import (
	"time"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/spec"
)

// End says how a step, or one turn of an agent, ended. These are outcomes and
// not errors: each has a rule of its own.
type End string

// The ends. A round that ran is EndFinished whatever its checks said.
const (
	EndFinished    End = "finished"
	EndFailed      End = "failed"      // an error, an empty turn, or too long a silence
	EndStopped     End = "stopped"     // we cancelled it, whatever the agent answered
	EndInterrupted End = "interrupted" // the server died under it
	EndTimedOut    End = "timed_out"
	EndOverBudget  End = "over_budget"
	EndUnmetered   End = "unmetered" // it reported no figure for a cap that is set
	EndUsageLimit  End = "usage_limit"
	EndOutage      End = "outage" // the model service, or the remote of a landing, is overloaded, broken or out of reach
	EndLogin       End = "login"
	EndBilling     End = "billing"
	EndAsked       End = "asked"       // the agent used its own tool to ask, or for plan approval
	EndUnavailable End = "unavailable" // no such agent, model or effort
	EndSetup       End = "setup"       // the step's tree or sandbox could not be made ready
	EndLost        End = "lost"        // its worker vanished
)

// Result is what one step, or one turn of a chat, came to.
type Result struct {
	End End `json:"end"`
	// Error says why, with the fix if there is one, for any end but a good one.
	Error string `json:"error,omitempty"`
	// Next is what the person can do about it, if the step knows.
	Next []next.Action `json:"next,omitempty"`
	// Host names the worker that ran the step; it is empty for this machine.
	Host string `json:"host,omitempty"`

	// Reply is the agent's last message, bounded.
	Reply    string `json:"reply,omitempty"`
	Question string `json:"question,omitempty"`
	// ResetAt is when a usage limit lifts, if the agent said.
	ResetAt time.Time `json:"reset_at,omitzero"`
	// Denied names the requests that were refused.
	Denied  []string   `json:"denied,omitempty"`
	Usage   spec.Usage `json:"usage,omitzero"`
	Session string     `json:"session,omitempty"`

	// Commit and Tree hold the agent's work, however the step ended. If nothing
	// changed, Commit is the commit that the step started from. Both are empty
	// if the work could not be saved; the workspace then keeps it.
	Commit string `json:"commit,omitempty"`
	Tree   string `json:"tree,omitempty"`
	// Dropped lists what the agent wrote that is not in Commit, and why.
	Dropped []string `json:"dropped,omitempty"`
	// NewLockfiles is set when the work's lockfiles call for other install steps.
	NewLockfiles bool `json:"new_lockfiles,omitempty"`
	// MayServe is set on a snapshot of a running build, or on a round that it asked for, if its agent may
	// have had a server running, on which a check could rely.
	MayServe bool `json:"may_serve,omitempty"`
	// NotesLost says why the notes or memory file was not saved whole, if it was not. It is in Dropped too.
	NotesLost string `json:"notes_lost,omitempty"`
	// Notes is the notes or memory file as the agent left it; nil if unchanged.
	Notes *string `json:"notes,omitempty"`

	// SetupFailure is the setup step that failed a round; no check ran then.
	SetupFailure *CheckResult  `json:"setup_failure,omitempty"`
	Checks       []CheckResult `json:"checks,omitempty"`
	// Reused is set if nothing ran, and Checks is from an earlier round on a clean checkout of the same files.
	Reused bool `json:"reused,omitempty"`
	// Touched lists the locked paths that differ from their originals. Only a
	// round with the originals fills it in.
	Touched []string `json:"touched,omitempty"`
	// AddedTests is the part of Touched that only adds tests. BuildFiles lists
	// the edited build files, which that round keeps as they are.
	AddedTests []string `json:"added_tests,omitempty"`
	BuildFiles []string `json:"build_files,omitempty"`
	// NamedHidden lists the hidden files that the output of a build named.
	NamedHidden []string `json:"named_hidden,omitempty"`
	// Closed is what a turn's output named.
	Closed Closed `json:"closed,omitempty"`
	// Altered lists the locked and hidden files that the checks rewrote as they
	// ran. Only a round in a clean tree fills it in.
	Altered []string `json:"altered,omitempty"`
}

// CheckResult is what one command did in a round.
type CheckResult struct {
	ID     int    `json:"id"`
	Run    string `json:"run"`
	Passed bool   `json:"passed"`
	Exit   int    `json:"exit"`
	// Cause says in a phrase why it failed: "exit 1", "stopped after 10m".
	Cause string        `json:"cause,omitempty"`
	Took  time.Duration `json:"took"`
	// Extract is the bounded part of the output that an agent may be shown.
	Extract string `json:"extract,omitempty"`
	// Closed is what the output named, if the command failed. Cause then ends in its hint.
	Closed Closed `json:"closed,omitempty"`
	// Reran is set when it failed and was run again at once, and Flaky when it
	// then passed.
	Reran bool `json:"reran,omitempty"`
	Flaky bool `json:"flaky,omitempty"`
	// AddressInUse is set when it failed, and said that a port which it needs is taken.
	AddressInUse bool `json:"address_in_use,omitempty"`
	// Report is what its test runners said. It is nil if no runner was seen.
	Report *results.Report `json:"report,omitempty"`
	// OnlyTestsFailed is set when the failed tests and unloaded files in Report
	// are all that is wrong with the check.
	OnlyTestsFailed bool `json:"only_tests_failed,omitempty"`
	// Excused is set by the rules for a check that failed, but that need only be
	// no worse than at the baseline, and is.
	Excused bool `json:"excused,omitempty"`
	// NoTests is set when all that is wrong is that there was no test to run.
	NoTests bool `json:"no_tests,omitempty"`
	// Values holds the numbers that a measuring command printed, one a run.
	Values []float64 `json:"values,omitempty"`
}

// Holds reports whether the check did well enough.
func (r CheckResult) Holds() bool { return r.Passed || r.Excused }

// Partial reports whether its runners left out the tests that were not wanted.
func (r CheckResult) Partial() bool { return r.report().Only != nil }

// ExitNotFound is the shell's exit code for a program that is not installed.
const ExitNotFound = 127

// RerunAtOnce reports whether a failed check is worth running again straight
// away to learn if it is flaky: when that is cheap, or the failure is news.
func RerunAtOnce(took time.Duration, passedBefore bool) bool {
	return took < time.Second || passedBefore
}
