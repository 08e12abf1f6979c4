package loop

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestDequeue(t *testing.T) {
	now := time.Now()
	at := func(id string, state State, reason Reason) *Loop {
		return &Loop{ID: id, State: state, Reason: reason, Spec: Spec{Profile: Profile{Agent: id[:1]}}}
	}
	queue := []*Loop{at("b2", Queued, ""), at("a1", Queued, ""), at("b1", Queued, "")}
	for name, c := range map[string]struct {
		others  []*Loop
		limited string
		want    string
	}{
		"free slots":            {nil, "", "a1 b1"},
		"one slot taken":        {[]*Loop{at("x", Running, "")}, "", "a1"},
		"waiting holds no slot": {[]*Loop{at("a0", Waiting, ReasonUsageLimit)}, "a", "b1 b2"},
		"two need the person":   {[]*Loop{at("x", Review, ""), at("y", Halted, ReasonBlocked)}, "", ""},
		"a stall asks nothing":  {[]*Loop{at("x", Review, ""), at("y", Halted, ReasonStalled)}, "", "a1 b1"},
	} {
		var got []string
		world := Input{At: now, Limits: map[string]time.Time{c.limited: now.Add(time.Hour)}}
		for _, l := range Dequeue(slices.Concat(c.others, queue), 2, 2, world) {
			got = append(got, l.ID)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: starts %v, want %s", name, got, c.want)
		}
	}
}
