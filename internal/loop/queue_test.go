package loop

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/spec"
)

func TestQueue(t *testing.T) {
	now := time.Now()
	at := func(id string, state State, reason Reason) *Loop {
		return &Loop{ID: id, State: state, Reason: reason, Spec: spec.Spec{Profile: spec.Profile{Agent: id[:1]}}}
	}
	queue := []*Loop{at("b2", Queued, ""), at("a1", Queued, ""), at("b1", Queued, "")}
	for name, c := range map[string]struct {
		others  []*Loop
		limited string
		want    string
		hold    Hold
	}{
		"free slots":            {nil, "", "a1 b1", HoldSlot},
		"one slot taken":        {[]*Loop{at("x", Running, "")}, "", "a1", HoldSlot},
		"waiting holds no slot": {[]*Loop{at("a0", Waiting, ReasonUsageLimit)}, "a", "b1 b2", HoldUsageLimit},
		"two need the person":   {[]*Loop{at("x", Review, ""), at("y", Halted, ReasonBlocked)}, "", "", HoldAttention},
		"a stall asks nothing":  {[]*Loop{at("x", Review, ""), at("y", Halted, ReasonStalled)}, "", "a1 b1", HoldSlot},
	} {
		var got []string
		world := Input{At: now, Limits: map[string]time.Time{c.limited: now.Add(time.Hour)}}
		q := Queue{Auto: true, Slots: 2, MaxAttention: 2, Loops: slices.Concat(c.others, queue), Input: world}
		if got := q.Holds()["a1"]; got != c.hold {
			t.Errorf("%s: a1 waits for %s, want %s", name, got, c.hold)
		}
		for _, l := range q.Due() {
			got = append(got, l.ID)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: starts %v, want %s", name, got, c.want)
		}
	}
}
