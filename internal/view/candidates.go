package view

import (
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// Fit says which loops a command can mean when it is given no name.
type Fit struct {
	// Words completes "no loop of this project ...".
	Words string
	// tests are tried in turn, until one finds a loop.
	tests []func(loop.View) bool
}

func fit(words string, tests ...func(loop.View) bool) Fit { return Fit{words, tests} }

var (
	// A project gathers finished loops, so they count only when there is no other.
	anyLoop   = fit("exists yet", unfinished, always)
	withWork  = fit("has done any work", func(v loop.View) bool { return unfinished(v) && hasWork(v) }, hasWork)
	scheduled = fit("is a scheduled loop", isScheduled)
	inReview  = fit("is in review", func(v loop.View) bool { return v.State == loop.Review || v.Reason == loop.ReasonPlanApproval })
	proposing = fit("proposes a check", func(v loop.View) bool { return v.Reason == loop.ReasonProposal })
)

// fits has the commands whose loop can go unnamed. None of them deletes or discards work.
var fits = map[string]Fit{
	"show": anyLoop, "logs": anyLoop, "edit": anyLoop,
	"diff": withWork, "open": withWork,
	"runs": scheduled, "memory": scheduled, "continue": scheduled,
	"approve": inReview, "send-back": inReview,
	"accept": proposing, "reject": proposing,

	"wait":    fit("exists yet", isBusy, unfinished, always),
	"stop":    fit("is running", isBusy),
	"tick":    fit("waits for a manual check", hasManualCheck(loop.Pending)),
	"untick":  fit("is in review with a ticked check", hasManualCheck(loop.Passed)),
	"prepare": fit("is a draft", isIn(loop.Planning)),
	"recheck": fit("is halted or in review", isIn(loop.Halted, loop.Review)),
	"resume":  fit("is halted or paused", isIn(loop.Halted, loop.Paused)),
	"run":     fit("is a draft, queued or scheduled", isIn(loop.Planning, loop.Queued, loop.Active, loop.Paused)),
	"pause":   fit("is running or on a schedule", func(v loop.View) bool { return v.Busy || v.State == loop.Active && !v.Manual }),
	"note":    fit("is working toward a goal", func(v loop.View) bool { return unfinished(v) && !isScheduled(v) }),
	"dismiss": fit("has anything to dismiss", func(v loop.View) bool { return len(v.Alerts) > 0 }),
}

func always(loop.View) bool { return true }

func unfinished(v loop.View) bool { return v.State != loop.Done }

func isBusy(v loop.View) bool { return v.Busy }

func isScheduled(v loop.View) bool { return v.Kind == spec.KindScheduled }

func hasWork(v loop.View) bool {
	if isScheduled(v) {
		return v.LastRun != nil && v.LastRun.Changed()
	}
	return v.Commit != ""
}

func isIn(states ...loop.State) func(loop.View) bool {
	return func(v loop.View) bool { return slices.Contains(states, v.State) }
}

func hasManualCheck(status loop.Status) func(loop.View) bool {
	return func(v loop.View) bool {
		return v.State == loop.Review &&
			slices.ContainsFunc(v.Checks, func(c loop.CheckView) bool { return c.Kind == loop.CheckManual && c.Status == status })
	}
}

// FitOf returns the fit of a command, or false if the command must be given a name.
func FitOf(command string) (Fit, bool) {
	f, ok := fits[command]
	return f, ok
}

// Among returns the loops that fit.
func (f Fit) Among(loops []loop.View) []loop.View {
	for _, test := range f.tests {
		if found := where(loops, test); len(found) > 0 {
			return found
		}
	}
	return nil
}

// StartingWith returns the loops whose slug starts with a prefix.
func StartingWith(prefix string, loops []loop.View) []loop.View {
	return where(loops, func(v loop.View) bool { return strings.HasPrefix(v.Slug, strings.ToLower(prefix)) })
}

func where(loops []loop.View, test func(loop.View) bool) []loop.View {
	return slices.DeleteFunc(slices.Clone(loops), func(v loop.View) bool { return !test(v) })
}
