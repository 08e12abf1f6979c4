package web

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// Charts place their marks by percentages, so that they fit any width without
// stretching their text.

func percent(fraction float64) string { return fmt.Sprintf("%.2f%%", 100*fraction) }

type spendChart struct {
	bars  []bar
	total spec.Usage
	today spec.Usage
	// peak labels the top of the scale.
	peak string
}

type bar struct {
	day, words          string
	x, y, width, height string
}

// chartSpend draws dollars, or tokens if no agent has reported a cost.
func chartSpend(days []loop.DaySpend) (c spendChart) {
	var peak spec.Usage
	for _, d := range days {
		c.total, c.today = c.total.Plus(d.Usage), d.Usage
		peak = spec.Usage{Tokens: max(peak.Tokens, d.Tokens), CostUSD: max(peak.CostUSD, d.CostUSD)}
	}
	c.peak = usageLabel(peak)
	slot := 1 / float64(len(days))
	for i, d := range days {
		height := float64(d.Tokens) / float64(max(peak.Tokens, 1))
		if peak.CostUSD > 0 {
			height = d.CostUSD / peak.CostUSD
		}
		height = max(height, 0.015)
		day, _ := time.Parse(time.DateOnly, d.Day)
		c.bars = append(c.bars, bar{
			day: day.Format("Jan 2"), words: d.Words(),
			x: percent((float64(i) + 0.12) * slot), y: percent(1 - height), width: percent(0.76 * slot), height: percent(height),
		})
	}
	return c
}

// usageLabel gives a usage as one figure.
func usageLabel(u spec.Usage) string {
	if u.CostUSD == 0 && u.Tokens > 0 {
		return u.Words()
	}
	return fmt.Sprintf("$%.2f", u.CostUSD)
}

type attemptChart struct {
	dots []dot
	// best is the staircase of the best value so far.
	best      []segment
	top, foot string
}

type dot struct{ x, y, class, words string }

type segment struct{ x1, y1, x2, y2 string }

func formatNumber(value float64) string { return strconv.FormatFloat(value, 'g', 6, 64) }

func chartAttempts(m loop.Metric) (c attemptChart) {
	values := []float64{m.Baseline}
	for _, a := range m.Attempts {
		if a.Value != nil {
			values = append(values, *a.Value)
		}
	}
	low, high := slices.Min(values), slices.Max(values)
	c.top, c.foot = formatNumber(high), formatNumber(low)
	x := func(i int) string { return percent(float64(i) / float64(max(len(m.Attempts), 1))) }
	y := func(value float64) string {
		if high == low {
			return "50%"
		}
		return percent((high - value) / (high - low))
	}

	best := m.Baseline
	c.dots = []dot{{x(0), y(best), "baseline", "Baseline: " + formatNumber(best)}}
	for i, a := range m.Attempts {
		c.best = append(c.best, segment{x(i), y(best), x(i + 1), y(best)})
		d := dot{x(i + 1), y(orElse(a.Value, best)), "dropped", fmt.Sprintf("Iteration %d: %s", a.Iteration, a.Outcome())}
		switch {
		case a.Value == nil:
			d.class = "unmeasured"
		case a.Kept:
			c.best = append(c.best, segment{d.x, y(best), d.x, d.y})
			best, d.class = *a.Value, "kept"
		}
		c.dots = append(c.dots, d)
	}
	return c
}
