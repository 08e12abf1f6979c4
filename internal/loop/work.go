package loop

import (
	"cmp"
	"maps"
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

// stepKind is what the rules know of a kind of step. How it is carried out is in
// the table of package engine/steps.
type stepKind struct {
	// doing is shown while the step runs.
	doing string
	// An executor runs a step with a role as an agent's turn, and any other as a
	// round, unless the step needs the project itself and so runs onServer.
	role     Role
	onServer bool
}

var stepKinds = map[Purpose]stepKind{
	ForPrepare:   {doing: "Preparing", role: RolePrepare},
	ForPlan:      {doing: "Planning", role: RolePlan},
	ForBuild:     {doing: "Building", role: RoleBuild},
	ForJudge:     {doing: "Judging", role: RoleJudge},
	ForBaseline:  {doing: "Running the baseline"},
	ForRoster:    {doing: "Running the baseline again"},
	ForRound:     {doing: "Running the checks"},
	ForOriginals: {doing: "Checking with the locked files put back"},
	ForConfirm:   {doing: "Confirming on a clean checkout"},
	ForProof:     {doing: "Trying the new tests without the change"},
	ForMeasure:   {doing: "Measuring"},
	ForSeal:      {doing: "Sealing", onServer: true},
	ForCombine:   {doing: "Combining with the base", onServer: true},
	ForLand:      {doing: "Landing", onServer: true},

	ForRun:         {doing: "Running", role: RoleRun},
	ForGate:        {doing: "Running the gate"},
	ForBisect:      {doing: "Looking for the first bad commit"},
	ForFetch:       {doing: "Fetching", onServer: true},
	ForDestination: {doing: "Getting the destination ready", onServer: true},
	ForRelease:     {doing: "Removing the destination", onServer: true},
	ForRepair:      {doing: "Queueing a repair", onServer: true},
	ForWithdraw:    {doing: "Closing the repair", onServer: true},
}

// Purposes lists every kind of step.
func Purposes() []Purpose { return slices.Sorted(maps.Keys(stepKinds)) }

// Doing says what a step with this purpose does.
func (p Purpose) Doing() string { return cmp.Or(stepKinds[p].doing, string(p)) }

// Role returns the role of the step's agent, or "" if it has none.
func (p Purpose) Role() Role { return stepKinds[p].role }

// OnServer reports whether the server runs the step itself, and not an executor.
func (p Purpose) OnServer() bool { return stepKinds[p].onServer }

// Work is a step that has been ordered, with what has been reported of it since.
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
