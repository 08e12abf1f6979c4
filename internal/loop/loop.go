package loop

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
)

// State is where a loop stands.
type State string

// The states of goal loops and pipelines, then those of scheduled loops.
const (
	Planning State = "planning"
	Queued   State = "queued"
	Running  State = "running"
	Waiting  State = "waiting"
	Halted   State = "halted"
	Review   State = "review"
	Done     State = "done"

	Active State = "active"
	Paused State = "paused"
)

// Reason says why a loop is planning, waiting or halted.
type Reason string

// The reasons.
const (
	ReasonPreparing Reason = "preparing"
	ReasonPrepared  Reason = "prepared"

	ReasonUsageLimit  Reason = "usage_limit"
	ReasonNoWorker    Reason = "no_worker"
	ReasonOutage      Reason = "outage"
	ReasonNoSlot      Reason = "no_slot"
	ReasonPullRequest Reason = "pull_request"

	ReasonOutOfIterations Reason = "out_of_iterations"
	ReasonStalled         Reason = "stalled"
	ReasonFailing         Reason = "failing"
	ReasonFlaky           Reason = "flaky"
	ReasonAlreadyGreen    Reason = "already_green"
	ReasonBudget          Reason = "budget"
	ReasonSetup           Reason = "setup"
	ReasonLogin           Reason = "login"
	ReasonBilling         Reason = "billing"
	ReasonPaused          Reason = "paused"
	ReasonInterrupted     Reason = "interrupted"
	ReasonNeedsWork       Reason = "needs_work"

	ReasonBlocked      Reason = "blocked"
	ReasonTestsChanged Reason = "tests_changed"
	ReasonProposal     Reason = "proposal"
	ReasonPlanApproval Reason = "plan_approval"
)

// AsksPerson reports whether a loop halted for this reason waits for an answer.
func (r Reason) AsksPerson() bool {
	return r == ReasonBlocked || r == ReasonTestsChanged || r == ReasonProposal || r == ReasonPlanApproval
}

// Loop is the whole state of one saved loop.
type Loop struct {
	ID string `json:"id"`
	// Slug names the branch. Unlike the name, it never changes.
	Slug string `json:"slug"`
	// LongSlug is a generated slug before it was shortened. Scripts that work a loop's name out from its goal give this one.
	LongSlug string    `json:"long_slug,omitempty"`
	Project  string    `json:"project"`
	Spec     spec.Spec `json:"spec"`
	// Revision counts changes to Spec.
	Revision int `json:"revision"`
	// Path is the PATH of the command that made the loop, for when no caller
	// provides an environment.
	Path    string    `json:"path,omitempty"`
	Created time.Time `json:"created"`
	// Since is when it came into its present state.
	Since time.Time `json:"since"`

	State  State  `json:"state"`
	Reason Reason `json:"reason,omitempty"`
	// Detail says more of the reason, and Next is what the person can do about it.
	Detail string        `json:"detail,omitempty"`
	Next   []next.Action `json:"next,omitempty"`
	// Commit is the latest snapshot.
	Commit string     `json:"commit,omitempty"`
	Usage  spec.Usage `json:"usage,omitzero"`

	// ActiveStep is the running step. There is never more than one.
	ActiveStep *ActiveStep `json:"work,omitempty"`
	// Steps counts the steps begun so far, by purpose.
	Steps map[StepKind]int `json:"steps,omitempty"`
	// WakeAt, if set, is when the loop wants a Wake event.
	WakeAt time.Time `json:"wake_at,omitzero"`

	// Parent is the id of the loop that started this one, if one did.
	Parent string `json:"parent,omitempty"`
	// Children lists the loops that this one has started, oldest first.
	Children []Child `json:"children,omitempty"`

	// Alerts is what the loop has in the person's inbox.
	Alerts Alerts `json:"alerts,omitempty"`

	// Exactly one of these is set.
	Goal      *Goal      `json:"goal,omitempty"`
	Scheduled *Scheduled `json:"scheduled,omitempty"`
}

// Branch is the branch that holds the loop's snapshots.
func (l Loop) Branch() string { return "rondo/" + l.Slug }

// Refs is the prefix of the loop's private refs.
func (l Loop) Refs() string { return "refs/rondo/" + l.ID + "/" }

// NextStep returns the id that the next step with this purpose will have.
func (l Loop) NextStep(p StepKind) string { return fmt.Sprintf("%s-%d", p, l.Steps[p]+1) }

// KindOfStep returns the kind of the step that has an id.
func KindOfStep(id string) StepKind {
	kind, _, _ := strings.Cut(id, "-")
	return StepKind(kind)
}

// Busy reports whether the loop will move on without anyone's help.
func (l Loop) Busy() bool {
	return l.ActiveStep != nil || l.State == Running || l.State == Waiting || l.State == Queued
}

// clone copies whatever the rules change in place.
func (l Loop) clone() Loop {
	l.Steps = maps.Clone(l.Steps)
	l.Children = slices.Clone(l.Children)
	if l.ActiveStep != nil {
		l.ActiveStep = l.ActiveStep.clone()
	}
	if l.Goal != nil {
		l.Goal = l.Goal.clone()
	}
	if l.Scheduled != nil {
		l.Scheduled = l.Scheduled.clone()
	}
	return l
}

// Named reports whether a command that gives this name means the loop.
func (l Loop) Named(name string) bool {
	return strings.EqualFold(name, l.Slug) || strings.EqualFold(name, l.Spec.Name) ||
		l.LongSlug != "" && strings.EqualFold(name, l.LongSlug)
}
