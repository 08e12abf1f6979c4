package loop

// FollowedUp says that a follow-up has edited what a run left, which was the commit Was and is now Commit.
type FollowedUp struct {
	event
	Run         int
	Was, Commit string
}

// followedUp moves the loop's branch along, if that holds the run's work.
func (m scheduledTransition) followedUp(e FollowedUp) error {
	if m.s.Last != nil && m.s.Last.Number == e.Run {
		last := *m.s.Last
		last.Commit = e.Commit
		m.s.Last = &last
	}
	if m.Commit == e.Was {
		m.Commit = e.Commit
		m.do(MoveBranch{})
	}
	return nil
}
