package loop

import (
	"time"

	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

var outagePauses = []time.Duration{15 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute,
	15 * time.Minute}

// maxOutage is how long a loop waits in all before it gives up.
const maxOutage = 6 * time.Hour

// Outage counts the turns in a row that could not use the model service.
type Outage struct {
	Tries int `json:"tries,omitempty"`
	// Waited adds up the pauses. The clock is not used, so that a night's sleep does not count as a night of trying.
	Waited spec.Duration `json:"waited,omitempty"`
}

// NextPause counts a try, and returns the pause before the next. It reports false once it is time to give up.
func (o *Outage) NextPause() (time.Duration, bool) {
	pause := outagePauses[min(o.Tries, len(outagePauses)-1)]
	o.Tries++
	if o.Waited.Std() >= maxOutage {
		return 0, false
	}
	o.Waited += spec.Duration(pause)
	return pause, true
}

// OutageWords says what a turn that ended as EndOutage met.
func OutageWords(r Result) string {
	return "The model service is not available: " + text.Sentence(text.Title(r.Error, 300))
}
