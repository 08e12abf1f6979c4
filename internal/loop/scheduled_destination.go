package loop

import "slices"

// Made is a destination that a run asked for. It is recorded before it is
// created, so that it can be removed after a crash.
type Made struct {
	Provider string `json:"provider"`
	Name     string `json:"name"`
	// Tries is above 0 while it is not known to exist. It is how many more failed
	// removals it takes to conclude that it was never made.
	Tries int `json:"tries,omitempty"`
	// Spared is set if its loop was removed without it. It stays until the person prunes.
	Spared bool `json:"spared,omitempty"`
}

const unconfirmedTries = 3

// Confirmed reports whether the destination is known to have been made.
func (d Made) Confirmed() bool { return d.Tries == 0 }

// NotRemoved returns the record after a removal that failed, and whether it is
// worth keeping. Listed says that the provider lists the destination.
func (d Made) NotRemoved(listed bool) (_ Made, keep bool) {
	if d.Confirmed() || listed {
		d.Tries = 0
		return d, true
	}
	d.Tries--
	return d, d.Tries > 0
}

func (m scheduledTransition) openDestination() {
	if p := m.s.ActiveRun; p.Destination != "" {
		m.s.Made = append(m.s.Made, Made{Provider: p.Spec.Destination, Name: p.Destination, Tries: unconfirmedTries})
	}
	m.step(StepDestination, "")
}

func (m scheduledTransition) destinationOpened() {
	for i, d := range m.s.Made {
		if d.Name == m.s.ActiveRun.Destination {
			m.s.Made[i].Tries = 0
		}
	}
	m.s.ActiveRun.Arrived = true
	m.advance()
}

// release removes the destinations that runs have made, if there are any.
func (m scheduledTransition) release() {
	if m.ActiveStep == nil && len(m.s.Made) > 0 {
		m.beginOn("", ActiveStep{Kind: StepRelease, Number: m.s.Runs})
	}
}

func (m scheduledTransition) released(e Released) {
	m.endStep(Result{End: EndFinished, Error: e.Error})
	m.s.Made = e.Left
	if e.Error != "" {
		m.say(Warn, "A destination is left behind, and is tried again after the next run and when the server starts: %s", e.Error)
	}
}

// SparingDestinations returns a loop that is being removed, with the destinations
// that its earlier runs left behind marked to stay.
func (l Loop) SparingDestinations() Loop {
	if l.Scheduled == nil || l.ActiveStep != nil && l.ActiveStep.Kind == StepRelease {
		return l
	}
	l = l.clone()
	s := l.Scheduled
	for i, d := range s.Made {
		s.Made[i].Spared = d.Confirmed() && (s.ActiveRun == nil || d.Name != s.ActiveRun.Destination)
	}
	return l
}

// WithDestinations returns a scheduled loop with another list of destinations.
func (l Loop) WithDestinations(made []Made) Loop {
	l = l.clone()
	l.Scheduled.Made = slices.Clone(made)
	return l
}
