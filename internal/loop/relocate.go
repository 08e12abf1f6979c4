package loop

import "github.com/rondo/rondo/internal/fault"

// Relocate attaches a loop to the new folder of its project, which has its commits.
type Relocate struct {
	event
	Project string
}

func (m *move) relocate(e Relocate) error {
	if m.Work != nil {
		return fault.Refused("%s is still running; stop it first with `rondo stop %[1]s`", m.Slug)
	}
	m.Project = e.Project
	m.say(Info, "Attached to %s", e.Project)
	if m.State != Done {
		m.do(MoveBranch{})
	}
	return nil
}
