package cli

import (
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
)

func age(since time.Time) string { return text.Roughly(time.Since(since)) }

// The marks differ in shape as well as colour.
var marks = map[loop.Status]span{loop.Passed: green.of("✓"), loop.Failed: red.of("✗"), loop.Pending: dim.of("○"),
	loop.Proposed: yellow.of("?")}

// segments gives one mark for each check.
func segments(checks []loop.CheckView) []span {
	spans := make([]span, len(checks))
	for i, c := range checks {
		spans[i] = marks[c.Status]
	}
	return spans
}

func stateStyle(v loop.View) style {
	switch {
	case v.Error != "":
		return red
	case v.State == loop.Review, v.State == loop.Done, v.ReadyToMerge():
		return green
	case v.NeedsPerson, v.State == loop.Waiting:
		return yellow
	case v.Busy:
		return cyan
	}
	return plain
}

func stateSpan(v loop.View) span {
	if v.Reason != "" {
		return stateStyle(v).f("%s (%s)", v.State, v.Reason)
	}
	return stateStyle(v).of(string(v.State))
}

// sparkline draws the baseline and each attempt: green if it was kept.
func sparkline(m loop.Metric) []span {
	const most = 50
	attempts := append([]loop.Attempt{{Value: &m.Baseline}}, m.Attempts[max(0, len(m.Attempts)-most):]...)
	low, high := m.Baseline, m.Baseline
	for _, at := range attempts {
		if at.Value != nil {
			low, high = min(low, *at.Value), max(high, *at.Value)
		}
	}
	bars := []rune("▁▂▃▄▅▆▇█")
	var spans []span
	for _, at := range attempts {
		bar := dim.of("×")
		if at.Value != nil && high > low {
			bar.text = string(bars[int((*at.Value-low)/(high-low)*float64(len(bars)-1))])
		} else if at.Value != nil {
			bar.text = string(bars[0])
		}
		if at.Kept {
			bar.style = green
		}
		spans = append(spans, bar)
	}
	return spans
}

func runSpan(r loop.Run) span {
	look := dim
	switch {
	case r.Failed():
		look = red
	case r.Status == loop.RunRunning:
		look = cyan
	case r.Outcome == loop.OutcomeAttention, r.Status == loop.RunMissed, r.Status == loop.RunInterrupted:
		look = yellow
	case r.Status == loop.RunCompleted:
		look = green
	}
	return look.of(r.Standing())
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
