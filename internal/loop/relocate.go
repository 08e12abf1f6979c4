package loop

import (
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
)

// Relocate attaches a loop to the new folder of its project, which has its commits.
type Relocate struct {
	event
	Project string
}

func (m *transition) relocate(e Relocate) error {
	if m.ActiveStep != nil || m.IsList() && m.tasksBusy() {
		return fault.Refused("%s is still running", m.Slug).Then(next.Stop.To("Stop it first"))
	}
	m.Project = e.Project
	if m.Goal != nil {
		m.Goal.List.Checkout = ""
	}
	m.say(Info, "Attached to %s", e.Project)
	if m.State != Done {
		m.do(MoveBranch{})
	}
	return nil
}
