package loop

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/spec"
)

// StepKind says what a step is for.
type StepKind string

// The kinds of a goal loop's steps.
const (
	// Agent turns.
	StepPrepare StepKind = "prepare"
	StepPlan    StepKind = "plan"
	StepBuild   StepKind = "build"
	StepJudge   StepKind = "judge"

	// Rounds.
	StepBaseline   StepKind = "baseline"
	StepRebaseline StepKind = "roster" // on the originals, only to name their tests
	StepRound      StepKind = "round"
	StepOriginals  StepKind = "originals" // with the locked files put back
	StepConfirm    StepKind = "confirm"   // on a clean checkout
	StepProof      StepKind = "proof"     // the new tests, on the code as it was
	StepMeasure    StepKind = "measure"

	// Work on the project itself, which the server does.
	StepSeal    StepKind = "seal"
	StepCombine StepKind = "combine"
	StepLand    StepKind = "land"

	// What the server does for a loop that follows a pull request.
	StepPoll    StepKind = "poll"
	StepCatchUp StepKind = "catch_up" // with others' commits, or with the base
	StepPush    StepKind = "push"
	StepAnswer  StepKind = "answer"
)

// The kinds of a task list's steps, beyond those of any goal loop. The server does them all.
const (
	StepReadTasks   StepKind = "read_tasks"
	StepStartTask   StepKind = "start_task"
	StepPauseTask   StepKind = "pause_task"
	StepResumeTask  StepKind = "resume_task"
	StepCombineTask StepKind = "combine_task" // with the tasks that were finished meanwhile
	StepTakeTask    StepKind = "take_task"
	StepCloseTask   StepKind = "close_task"
)

// The kinds of a scheduled loop's steps. A guard has a StepRound too.
const (
	StepRun StepKind = "run"

	// Rounds.
	StepGate   StepKind = "gate"
	StepBisect StepKind = "bisect"

	// What the server does.
	StepFetch       StepKind = "fetch"
	StepDestination StepKind = "destination"
	StepRelease     StepKind = "release"   // of the destination
	StepHandOver    StepKind = "hand_over" // of a run's changes, to the loop that lands them
	StepRepair      StepKind = "repair"
	StepWithdraw    StepKind = "withdraw" // a repair
)

// stepTraits is what the rules know of a kind of step. How it is carried out is in
// the table of package engine/steps.
type stepTraits struct {
	// doing is shown while the step runs.
	doing string
	// An executor runs a step with a role as an agent's turn, and any other as a
	// round, unless the step needs the project itself and so runs onServer.
	role     spec.Role
	onServer bool
	// onRequest marks a step on a pull request, which is tried again if it fails.
	onRequest bool
	// unrecorded keeps a step out of the history, which it would fill.
	unrecorded bool
}

var stepKinds = map[StepKind]stepTraits{
	StepPrepare:    {doing: "Preparing", role: spec.RolePrepare},
	StepPlan:       {doing: "Planning", role: spec.RolePlan},
	StepBuild:      {doing: "Building", role: spec.RoleBuild},
	StepJudge:      {doing: "Judging", role: spec.RoleJudge},
	StepBaseline:   {doing: "Running the baseline"},
	StepRebaseline: {doing: "Running the baseline again"},
	StepRound:      {doing: "Running the checks"},
	StepOriginals:  {doing: "Checking with the locked files put back"},
	StepConfirm:    {doing: "Confirming on a clean checkout"},
	StepProof:      {doing: "Trying the new tests without the change"},
	StepMeasure:    {doing: "Measuring"},
	StepSeal:       {doing: "Protecting the tests", onServer: true},
	StepCombine:    {doing: "Combining with the base", onServer: true},
	StepLand:       {doing: "Landing", onServer: true},

	StepReadTasks:   {doing: "Reading the tasks", onServer: true},
	StepStartTask:   {doing: "Starting a task", onServer: true},
	StepPauseTask:   {doing: "Pausing a task", onServer: true},
	StepResumeTask:  {doing: "Resuming a task", onServer: true},
	StepCombineTask: {doing: "Combining a task with the others", onServer: true},
	StepTakeTask:    {doing: "Committing a task", onServer: true},
	StepCloseTask:   {doing: "Closing a task's loop", onServer: true},

	StepPoll:    {doing: "Reading the pull request", onServer: true, onRequest: true, unrecorded: true},
	StepCatchUp: {doing: "Catching up with the pull request", onServer: true, onRequest: true},
	StepPush:    {doing: "Pushing the fix", onServer: true, onRequest: true},
	StepAnswer:  {doing: "Answering the comments", onServer: true, onRequest: true},

	StepRun:         {doing: "Running", role: spec.RoleRun},
	StepGate:        {doing: "Running the gate"},
	StepBisect:      {doing: "Looking for the first bad commit"},
	StepFetch:       {doing: "Fetching", onServer: true},
	StepDestination: {doing: "Getting the destination ready", onServer: true},
	StepRelease:     {doing: "Removing the destination", onServer: true},
	StepHandOver:    {doing: "Sending the changes on to land", onServer: true},
	StepRepair:      {doing: "Queueing a repair", onServer: true},
	StepWithdraw:    {doing: "Closing the repair", onServer: true},
}

// StepKinds lists every kind of step.
func StepKinds() []StepKind { return slices.Sorted(maps.Keys(stepKinds)) }

// Doing says what a step of this kind does.
func (p StepKind) Doing() string { return cmp.Or(stepKinds[p].doing, string(p)) }

// Role returns the role of the step's agent, or "" if it has none.
func (p StepKind) Role() spec.Role { return stepKinds[p].role }

// OnServer reports whether the server runs the step itself, and not an executor.
func (p StepKind) OnServer() bool { return stepKinds[p].onServer }

// ActiveStep is a step that has been ordered, with what has been reported of it since.
type ActiveStep struct {
	// ID is unique within the loop.
	ID   string   `json:"id"`
	Kind StepKind `json:"purpose"`
	// Number is the iteration or run that the step belongs to.
	Number  int       `json:"number"`
	Commit  string    `json:"commit,omitempty"`
	Started time.Time `json:"started"`
	// Profile is who takes an agent's turn. Earlier releases did not store it.
	spec.Profile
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
	// Order is set for each step of a list that is about its tasks.
	Order *TaskOrder `json:"order,omitempty"`
	// Before is set if a list's round with the originals takes those from before one of its commits.
	Before *TaskCommit `json:"before,omitempty"`

	// What the agent said through its tools.
	Question string    `json:"question,omitempty"`
	Verdicts []Verdict `json:"verdicts,omitempty"`
	Digest   string    `json:"digest,omitempty"`
	// Contradicted is set when a judge both passed and failed a sentence.
	Contradicted bool `json:"two_minds,omitempty"`
}

func (w *ActiveStep) clone() *ActiveStep {
	c := *w
	c.Verdicts = slices.Clone(w.Verdicts)
	return &c
}

// Record is a step in a loop's history. Result is nil until the step ends.
type Record struct {
	ActiveStep
	Ended  time.Time `json:"ended,omitzero"`
	Result *Result   `json:"result,omitempty"`
}
