package api

import (
	"github.com/rondo/rondo/internal/destination"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
)

// Folder is a folder of a project.
type Folder struct {
	Dir string `json:"dir"`
}

// Provider names a provider of destinations.
type Provider struct {
	Name string `json:"name"`
}

// GuardRequest makes a guard from the finished goal loop Of.
type GuardRequest struct {
	ops.Creation
	Of ops.Ref `json:"of"`
}

// Dismissal picks entries of the inbox: all of a loop's, or with NAME:N those about one run.
type Dismissal struct {
	Target
	Kind loop.AlertKind `json:"kind,omitempty"`
	// Through, if set, spares the entries about later runs.
	Through int `json:"through,omitempty"`
}

// The operations on scheduled loops. Create, Edit, Run, Stop, Pause, Resume and
// Remove serve them too.
//
// Show and Diff take "NAME:N" for one run, and a bare name for the latest real
// one. A run's record leads to all that it left: Log with its Step reads the
// conversation, which its agent knows as Session; Commit holds its files, on top
// of Base; and its refs lie under Loop.RunRefs.
var (
	Runs = define("schedules.runs", "List a loop's runs, the newest first", people, func(c call, in ops.Ref) ([]loop.Run, error) {
		return c.Ops.Runs(c, in)
	})
	Next = define("schedules.next", "Put a schedule into words, and give its next times", people,
		func(_ call, in ops.TimesQuery) (ops.Times, error) {
			return ops.NextTimes(in)
		})
	Dismiss = define("schedules.dismiss", "Take a loop's entries out of the inbox", people, func(c call, in Dismissal) (Moved, error) {
		v, err := c.Ops.Dismiss(in.Ref, ops.Caller{Name: c.Name}, loop.Dismiss{Kind: in.Kind, Through: in.Through})
		if err != nil {
			return Moved{}, err
		}
		after, err := c.Ops.LastLine(c, v.ID)
		return Moved{View: v, After: after}, err
	})
	Choices = define("schedules.choices", "List a project's branches, the providers of destinations, and the defaults", people,
		func(c call, in Folder) (ops.Choices, error) {
			return c.Ops.Choices(c, in.Dir)
		})
	Destinations = define("schedules.destinations", "List a provider's existing destinations", people,
		func(c call, in Provider) ([]destination.Destination, error) {
			return c.Ops.Destinations(c, in.Name)
		})
	LoopFiles = define("schedules.files", "Say what the loop files of a checkout would create or change", people,
		func(c call, in Folder) ([]ops.LoopFile, error) {
			return c.Ops.LoopFiles(c, in.Dir)
		})
	GuardOf = define("schedules.guard_of", "Give the settings of a guard for a finished goal loop", people,
		func(c call, in ops.Ref) (spec.Spec, error) {
			return c.Ops.GuardOf(in)
		})
	Keep = define("schedules.keep", "Make the guard of a finished goal loop", people, func(c call, in GuardRequest) (ops.Created, error) {
		return c.Ops.Keep(c, c.Name, in.Of, in.Creation)
	})
)

var _ = defineTool("report", "Say how this run went. Call it once, last; the summary is what the person reads.", to(spec.RoleRun),
	func(c call, in struct {
		Outcome loop.Outcome `json:"outcome" jsonschema:"ok: the work is done; nothing: there was nothing to do; attention: a person should act; failed: you could not do the job"` //nolint:lll // A tag cannot be split.
		Summary string       `json:"summary" jsonschema:"short Markdown: actions, findings, evidence and obstacles"`
	}) (answer, error) {
		return c.tell(loop.Report{About: c.about(), Outcome: in.Outcome, Summary: in.Summary}, "Recorded. End your turn.")
	})
