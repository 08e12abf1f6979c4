package loop

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// RunStatus says how far a run got. Completed means only that the turn
// finished; the Outcome says how the work went.
type RunStatus string

// The statuses of a run.
const (
	RunRunning     RunStatus = "running"
	RunCompleted   RunStatus = "completed"
	RunFailed      RunStatus = "failed"
	RunSkipped     RunStatus = "skipped"
	RunMissed      RunStatus = "missed"
	RunStopped     RunStatus = "stopped"
	RunInterrupted RunStatus = "interrupted"
)

// Outcome is the agent's own word on its work. It is empty if it gave none.
type Outcome string

// The outcomes.
const (
	OutcomeOK        Outcome = "ok"
	OutcomeNothing   Outcome = "nothing"
	OutcomeAttention Outcome = "attention"
	OutcomeFailed    Outcome = "failed"
)

// Trigger says what started a run.
type Trigger string

// The triggers.
const (
	ByHand     Trigger = "manual"
	BySchedule Trigger = "scheduled"
)

// Run is one pass of a scheduled loop, or the record that there was none. Its
// JSON is a contract.
type Run struct {
	Number  int       `json:"number"`
	Status  RunStatus `json:"status"`
	Trigger Trigger   `json:"trigger"`
	Outcome Outcome   `json:"outcome"`
	// Summary is the agent's, or says why there was no run.
	Summary string `json:"summary"`
	// Error is the cause of a failure, and Reason its class.
	Error  string `json:"error"`
	Reason End    `json:"reason,omitempty"`
	// Next is what the person can do about a run that failed or was skipped.
	Next []next.Action `json:"next,omitempty"`
	// Gated is set on a skipped run that the loop's own condition turned away.
	Gated bool `json:"gated,omitempty"`
	// GateOutput is what its gate printed, errors included.
	GateOutput string `json:"gate_output,omitempty"`
	// Red is set on a guard's run whose checks failed.
	Red Breakage `json:"red,omitzero"`
	// Remarks are what went wrong without failing the run.
	Remarks []string `json:"remarks,omitempty"`

	// Base is the commit of the branch From that it started at, and Commit holds what it left.
	From   string `json:"from,omitempty"`
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit"`
	// On is set if the agent began on more than Base.
	On Foundation `json:"on,omitzero"`
	// Continued lists the branches on which a chat has gone on from it.
	Continued []string `json:"continued,omitempty"`
	// Steps lists the steps that have a transcript. Step is the agent's turn
	// among them, and Session that agent's id for the conversation.
	Steps   []string `json:"steps,omitempty"`
	Step    string   `json:"step,omitempty"`
	Session string   `json:"session,omitempty"`
	spec.Profile
	spec.Usage

	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
}

// Real reports whether the run is more than a record of having been skipped or missed.
func (r Run) Real() bool { return r.Status != RunSkipped && r.Status != RunMissed }

// Failed reports whether the run, or the work that it reports on, failed.
func (r Run) Failed() bool {
	return r.Status == RunFailed || r.Status == RunCompleted && r.Outcome == OutcomeFailed
}

// ExitCode is that of a command that followed the run to its end.
func (r Run) ExitCode() int {
	switch {
	case r.Failed(), !r.Real() && !r.Gated:
		return ExitError
	case r.Status == RunStopped, r.Status == RunInterrupted:
		return ExitHalted
	}
	return ExitMet
}

// Standing gives the status, with the outcome if there is one.
func (r Run) Standing() string {
	if r.Status == RunCompleted && r.Outcome != "" {
		return fmt.Sprintf("%s (%s)", r.Status, r.Outcome)
	}
	return string(r.Status)
}

// Gist is the one line that says most about the run.
func (r Run) Gist() string { return text.Title(cmp.Or(r.Error, r.Summary), 200) }

// RunRefs is the prefix of the refs that keep what a run left. They go when it
// leaves the history.
func (l Loop) RunRefs(number int) string { return fmt.Sprintf("%sruns/%d/", l.Refs(), number) }

const (
	// MaxRuns is how many runs a loop's history holds.
	MaxRuns = 25
	// minUnreal is how many skipped and missed records it has room for besides.
	minUnreal = 5
)

// Retain divides runs, newest first, into those that stay in the history and
// those that leave it. Skipped and missed records never push a real run out, and
// a run stays for as long as the inbox has an entry about it.
func Retain(runs []Run, inbox Alerts) (stay, leave []Run) {
	room := map[bool]int{true: MaxRuns, false: MaxRuns}
	for _, r := range runs {
		if r.Real() {
			room[false] = max(minUnreal, room[false]-1)
		}
	}
	stay = []Run{}
	for _, r := range runs {
		room[r.Real()]--
		if room[r.Real()] >= 0 || inbox.about(r.Number) {
			stay = append(stay, r)
		} else {
			leave = append(leave, r)
		}
	}
	return stay, leave
}

// Took says how long a run took, or has taken so far.
func (r Run) Took(now time.Time) string {
	switch {
	case !r.Real():
		return ""
	case r.EndedAt.IsZero():
		return text.Roughly(now.Sub(r.StartedAt))
	}
	return text.Roughly(r.EndedAt.Sub(r.StartedAt))
}

// Source names the branch and the commit that a run started from, if it got that far.
func (r Run) Source() string {
	if r.Base == "" {
		return ""
	}
	return fmt.Sprintf("%s at %.10s", r.From, r.Base)
}
