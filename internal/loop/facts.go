package loop

import (
	"fmt"
	"time"
)

// The terminal and the browser both take their wording from here, so that one thing has one name.

// Position says how far a loop has come.
func (v View) Position() string {
	n := v.Iteration
	switch {
	case v.Step == nil:
	case v.Kind == KindScheduled:
		n = v.Step.Number
	case max(n, v.Step.Number) == 0:
		return "Starting"
	default:
		n = max(n, v.Step.Number)
	}
	if v.Kind == KindScheduled {
		return fmt.Sprintf("Run %d", n)
	}
	return fmt.Sprintf("Iteration %d/%d", n, v.MaxIterations)
}

// Upcoming says when a scheduled loop runs next.
func (v View) Upcoming() string {
	switch {
	case v.State == Paused:
		return "none, while it is paused"
	case v.NextRun.IsZero():
		return "only when started by hand"
	}
	return Moment(v.NextRun, v.TZ)
}

// Took says how long a run took, or has taken so far.
func (r Run) Took(now time.Time) string {
	switch {
	case !r.Real():
		return ""
	case r.EndedAt.IsZero():
		return Roughly(now.Sub(r.StartedAt))
	}
	return Roughly(r.EndedAt.Sub(r.StartedAt))
}

// Source names the branch and the commit that a run started from, if it got that far.
func (r Run) Source() string {
	if r.Base == "" {
		return ""
	}
	return fmt.Sprintf("%s at %.10s", r.From, r.Base)
}
