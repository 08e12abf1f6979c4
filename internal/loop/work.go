package loop

import (
	"slices"
	"time"
)

// Purpose says what a step is for.
type Purpose string

// The purposes of a goal loop's steps.
const (
	// Agent turns.
	ForPrepare Purpose = "prepare"
	ForPlan    Purpose = "plan"
	ForBuild   Purpose = "build"
	ForJudge   Purpose = "judge"

	// Rounds.
	ForBaseline  Purpose = "baseline"
	ForRoster    Purpose = "roster" // on the originals, only to name their tests
	ForRound     Purpose = "round"
	ForOriginals Purpose = "originals" // with the locked files put back
	ForConfirm   Purpose = "confirm"   // on a clean checkout
	ForProof     Purpose = "proof"     // the new tests, on the code as it was
	ForMeasure   Purpose = "measure"

	// Work on the project itself, which the server does.
	ForSeal    Purpose = "seal"
	ForCombine Purpose = "combine"
	ForLand    Purpose = "land"
)

// The purposes of a scheduled loop's steps. A guard has a ForRound too.
const (
	ForRun Purpose = "run"

	// Rounds.
	ForGate   Purpose = "gate"
	ForBisect Purpose = "bisect"

	// What the server does.
	ForFetch       Purpose = "fetch"
	ForDestination Purpose = "destination"
	ForRelease     Purpose = "release" // of the destination
	ForRepair      Purpose = "repair"
	ForWithdraw    Purpose = "withdraw" // a repair
)

// Role returns the role of the step's agent, or "" if it has none.
func (p Purpose) Role() Role {
	switch role := Role(p); role {
	case RolePrepare, RolePlan, RoleBuild, RoleJudge, RoleRun:
		return role
	}
	return ""
}

// Work is a step that has been ordered, with what has been heard of it since.
type Work struct {
	// ID is unique within the loop.
	ID      string  `json:"id"`
	Purpose Purpose `json:"purpose"`
	// Number is the iteration or run that the step belongs to.
	Number  int       `json:"number"`
	Commit  string    `json:"commit,omitempty"`
	Started time.Time `json:"started"`
	// Samples is how many times a measuring step runs its command.
	Samples int `json:"samples,omitempty"`
	// Clean makes a round start from an empty folder.
	Clean bool `json:"clean,omitempty"`
	// Stopped is our own record of having cancelled it. It wins over whatever
	// the step reports.
	Stopped bool `json:"stopped,omitempty"`
	// Unplaced is set while a run's step waits for a worker.
	Unplaced bool `json:"unplaced,omitempty"`
	// Stale is set when the checks changed under the step.
	Stale bool `json:"stale,omitempty"`

	// What the agent said through its tools.
	Question string    `json:"question,omitempty"`
	Verdicts []Verdict `json:"verdicts,omitempty"`
	Digest   string    `json:"digest,omitempty"`
	// Contradicted is set when a judge both passed and failed a sentence.
	Contradicted bool `json:"two_minds,omitempty"`
}

func (w *Work) clone() *Work {
	c := *w
	c.Verdicts = slices.Clone(w.Verdicts)
	return &c
}

// Record is a step in a loop's history. Result is nil until the step ends.
type Record struct {
	Work
	Ended  time.Time `json:"ended,omitzero"`
	Result *Result   `json:"result,omitempty"`
}

// Doing says what a step with this purpose does.
func (p Purpose) Doing() string {
	switch p {
	case ForPrepare:
		return "Preparing"
	case ForPlan:
		return "Planning"
	case ForBuild:
		return "Building"
	case ForJudge:
		return "Judging"
	case ForBaseline:
		return "Running the baseline"
	case ForRoster:
		return "Running the baseline again"
	case ForRound:
		return "Running the checks"
	case ForOriginals:
		return "Checking with the locked files put back"
	case ForConfirm:
		return "Confirming on a clean checkout"
	case ForProof:
		return "Trying the new tests without the change"
	case ForMeasure:
		return "Measuring"
	case ForSeal:
		return "Sealing"
	case ForCombine:
		return "Combining with the base"
	case ForLand:
		return "Landing"
	case ForFetch:
		return "Fetching"
	case ForGate:
		return "Running the gate"
	case ForDestination:
		return "Getting the destination ready"
	case ForRelease:
		return "Removing the destination"
	case ForBisect:
		return "Looking for the first bad commit"
	case ForRepair:
		return "Queueing a repair"
	case ForWithdraw:
		return "Closing the repair"
	}
	return "Running"
}
