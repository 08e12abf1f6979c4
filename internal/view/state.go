package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

var standings = map[loop.Reason]string{
	loop.ReasonPreparing: "Preparing", loop.ReasonPrepared: "Loop prepared",
	loop.ReasonUsageLimit: "Waiting for a usage limit", loop.ReasonNoWorker: "Waiting for a worker",
	loop.ReasonOutage: "Waiting out an outage", loop.ReasonNoSlot: "Waiting for a slot",
	loop.ReasonOutOfIterations: "Out of iterations", loop.ReasonStalled: "Stalled", loop.ReasonFailing: "Failing",
	loop.ReasonFlaky:        "A check is flaky",
	loop.ReasonAlreadyGreen: "Already green", loop.ReasonBudget: "Budget spent", loop.ReasonSetup: "Setup failed",
	loop.ReasonLogin:   "Signed out",
	loop.ReasonBilling: "Billing problem", loop.ReasonPaused: "Paused", loop.ReasonInterrupted: "Interrupted",
	loop.ReasonBlocked: "Has a question", loop.ReasonTestsChanged: "Changed the tests", loop.ReasonProposal: "Proposes a check",
	loop.ReasonPlanApproval: "Plan ready",
	loop.ReasonNeedsWork:    "Cannot land as it is",
}

var requestStandings = map[loop.Standing]string{
	loop.StandingPending: "Following its pull request",
	loop.StandingReady:   "Ready to merge",
	loop.StandingStuck:   "Its pull request needs you",
}

// Standing gives the loop's state in a few words.
func Standing(v loop.View) string {
	switch {
	case v.Reason == loop.ReasonPullRequest:
		return requestStandings[v.PullRequest.Standing]
	case v.Reason != "":
		return standings[v.Reason]
	case v.State == loop.Review && v.ExitCode() == loop.ExitWaiting:
		return "Needs your check"
	case v.State == loop.Review:
		return "Ready for review"
	}
	return strings.ToUpper(string(v.State[:1])) + string(v.State[1:])
}

// Position says how far a loop has come.
func Position(v loop.View) string {
	if len(v.Tasks) > 0 {
		return TaskCount(v)
	}
	n := v.Iteration
	switch {
	case v.Step == nil:
	case v.Kind == spec.KindScheduled:
		n = v.Step.Number
	case max(n, v.Step.Number) == 0:
		return "Starting"
	default:
		n = max(n, v.Step.Number)
	}
	if v.Kind == spec.KindScheduled {
		return fmt.Sprintf("Run %d", n)
	}
	return fmt.Sprintf("Iteration %d/%d", n, v.MaxIterations)
}

// Upcoming says when a scheduled loop runs next.
func Upcoming(v loop.View) string {
	switch {
	case v.State == loop.Paused:
		return "none, while it is paused"
	case v.Reason == loop.ReasonNoSlot:
		return "when a slot is free"
	case NextStart(v).IsZero():
		return "only when started by hand"
	}
	return calendar.Moment(NextStart(v), v.TZ)
}

// NextStart is when a scheduled loop next starts a run: another try of one that was due, or else its next time. It is zero if
// that is not known.
func NextStart(v loop.View) time.Time {
	if v.Waits() {
		return v.ResumeAt
	}
	return v.NextRun
}

// WaitsFor says what the loop waits for.
func WaitsFor(h loop.Hold) string {
	return map[loop.Hold]string{
		loop.HoldSettings:   "config.yaml has a mistake, so nothing starts until that is mended.",
		loop.HoldAutoOff:    "Auto mode is off, so it waits until you start it.",
		loop.HoldBudget:     "Today's budget is spent, so it waits until tomorrow.",
		loop.HoldUsageLimit: "It starts when its agent's usage limit lifts.",
		loop.HoldAttention:  "It starts when fewer loops wait for your review or answer.",
		loop.HoldSlot:       "It starts when a slot is free.",
	}[h]
}

// AlertTitle says in a few words what the entry is.
func AlertTitle(a loop.Alert) string {
	title := map[loop.AlertKind]string{
		loop.AlertPaused: "It paused itself", loop.AlertAttention: "A run wants your attention", loop.AlertFailed: "A run failed",
		loop.AlertMemory: "Its memory was not saved", loop.AlertMissed: "Runs were missed", loop.AlertNotice: "A notice was not delivered",
	}[a.Kind]
	if a.Earlier > 0 {
		return fmt.Sprintf("%s (%d times)", title, a.Earlier+1)
	}
	return title
}

// NoService is said of schedules while nothing starts a server after a restart.
const NoService = "After a logout or a restart no server runs, and runs are missed. `rondo service install` keeps one up."

// HasTimeToCome reports whether a loop counts on a server being there later.
func HasTimeToCome(v loop.View) bool { return !v.NextRun.IsZero() || v.Waits() }
