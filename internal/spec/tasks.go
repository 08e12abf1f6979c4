package spec

import "github.com/rondo/rondo/internal/fault"

// maxJobs bounds the agents that one list can have running.
const maxJobs = 32

func validJobs(key string, n int) error {
	if n < 1 || n > maxJobs {
		return fault.Invalid(key, "must be from 1 to %d", maxJobs)
	}
	return nil
}

// JobCount returns how many tasks of a list may run at once.
func (s Spec) JobCount() int {
	if s.Jobs == nil {
		return 1
	}
	return *s.Jobs
}

// ForTask returns a list's settings as they hold for one of its tasks, which may spend an allowance under the caps that are set.
// What the person's own judge and manual checks say is for the whole list.
func (s Spec) ForTask(allowance Usage) Spec {
	s.Tasks = ""
	s.Jobs = nil
	s.Judge = nil
	s.Manual = nil
	s.Dirty = false
	s.IfRed = false
	s.AllowFailing = true
	if s.MaxCost != nil {
		s.MaxCost = &allowance.CostUSD
	}
	if s.MaxTokens != nil {
		s.MaxTokens = &allowance.Tokens
	}
	return s
}
