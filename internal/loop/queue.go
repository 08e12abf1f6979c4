package loop

import (
	"cmp"
	"slices"

	"github.com/rondo/rondo/internal/spec"
)

// Hold says why a queued loop has not started.
type Hold string

// The holds.
const (
	HoldSettings   Hold = "settings"
	HoldAutoOff    Hold = "auto_off"
	HoldBudget     Hold = "budget"
	HoldUsageLimit Hold = "usage_limit"
	HoldAttention  Hold = "attention"
	HoldSlot       Hold = "slot"
)

// Queue is the queue at one moment.
type Queue struct {
	// Auto is set if queued loops start by themselves.
	Auto bool
	// SettingsUnread is set while config.yaml has never been read, so that the other settings are not known.
	SettingsUnread bool
	// Slots is how many goal loops may run at once, and MaxAttention how many may wait for the person before no more start.
	Slots, MaxAttention int
	// Loops holds every goal loop that is not done.
	Loops []*Loop
	Input Input
}

// room returns how many more loops may run, and how many more may wait for the person. A running loop holds its slot from
// one iteration to the next, and through an outage, in which the whole queue would otherwise start. One that waits for a
// usage limit holds none.
func (q Queue) room() (slots, attention int) {
	slots, attention = q.Slots, q.MaxAttention
	for _, l := range q.Loops {
		switch {
		case l.State == Running, l.Reason == ReasonNoWorker, l.Reason == ReasonOutage:
			slots--
		case l.State == Review, l.Reason.AsksPerson():
			attention--
		}
	}
	return slots, attention
}

// Holds returns what each queued loop waits for, by its id. No loop starts while all its agents are at their limits, since
// the whole queue would drain, and wake at once.
func (q Queue) Holds() map[string]Hold {
	_, attention := q.room()
	holds := map[string]Hold{}
	for _, l := range q.Loops {
		switch _, _, free := q.Input.freeAgent(l.Spec, spec.RoleBuild, nil); {
		case l.State != Queued:
		case q.SettingsUnread:
			holds[l.ID] = HoldSettings
		case !q.Auto:
			holds[l.ID] = HoldAutoOff
		case q.Input.DaySpent:
			holds[l.ID] = HoldBudget
		case !free:
			holds[l.ID] = HoldUsageLimit
		case attention <= 0:
			holds[l.ID] = HoldAttention
		default:
			holds[l.ID] = HoldSlot
		}
	}
	return holds
}

// Due picks the loops to start now, those that have waited longest first.
func (q Queue) Due() []*Loop {
	holds := q.Holds()
	slots, _ := q.room()
	ready := slices.DeleteFunc(slices.Clone(q.Loops), func(l *Loop) bool { return holds[l.ID] != HoldSlot })
	slices.SortFunc(ready, func(a, b *Loop) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.ID, b.ID)) })
	return ready[:min(max(slots, 0), len(ready))]
}
