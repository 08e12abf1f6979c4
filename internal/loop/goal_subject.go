package loop

import (
	"crypto/sha256"
	"fmt"

	"github.com/rondo/rondo/internal/fault"
)

// Subject identifies what a person decides on when they act on a goal loop: a draft's settings, a plan, a question, or
// else the commit. A proposal needs none, since its number is never used again.
func (l Loop) Subject() string {
	switch {
	case l.Goal == nil:
		return ""
	case l.State == Planning, l.State == Queued:
		return fmt.Sprintf("settings-%d", l.Revision)
	case l.Reason == ReasonPlanApproval:
		return fmt.Sprintf("plan-%.8x", sha256.Sum256([]byte(l.Goal.Plan.Text)))
	case l.Reason == ReasonBlocked:
		return fmt.Sprintf("question-%.8x", sha256.Sum256([]byte(l.Commit+l.Goal.Question)))
	case l.Commit == "":
		return "nothing"
	}
	return l.Commit
}

// refuseStale refuses a decision on something other than what the person saw. Halting and leaving a note always work.
func (m goalTransition) refuseStale(event Event) error {
	switch event.(type) {
	case Start, Resume, StartOver, Tick, Approve, SendBack, Skip:
		if m.in.Seen != "" && m.in.Seen != m.Subject() {
			return fault.Refused("%s has changed since you looked at it, so nothing was done; look at it again", m.Slug)
		}
	}
	return nil
}
