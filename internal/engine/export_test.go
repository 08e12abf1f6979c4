package engine

import "time"

// WakeAt does once what the engine's clock does, at a later time. Until then it reads the clock after each pause.
func (e *Engine) WakeAt(at time.Time, pause time.Duration) {
	clock := &wallClock{}
	for clock.read().Before(at) {
		time.Sleep(pause)
	}
	e.wake(e.dueBy(time.Now()), clock)
}
