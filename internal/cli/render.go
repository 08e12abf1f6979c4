package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/loop"
)

func nonEmpty(parts ...string) []string {
	return slices.DeleteFunc(parts, func(s string) bool { return s == "" })
}

func joinFacts(facts ...string) string { return strings.Join(nonEmpty(facts...), " · ") }

func age(since time.Time) string { return loop.Roughly(time.Since(since)) }

// facts is a table of names and values.
type facts [][]span

func (f *facts) add(name, value string) {
	if value != "" {
		*f = append(*f, []span{dim.of("  " + name), plain.of(value)})
	}
}

// position says how far a loop has come.
func position(v loop.View) string {
	n := v.Iteration
	if v.Step != nil {
		n = v.Step.Number
	}
	if v.Kind == loop.KindScheduled {
		return fmt.Sprintf("Run %d", n)
	}
	if n == 0 {
		return "Starting"
	}
	return fmt.Sprintf("Iteration %d/%d", n, v.MaxIterations)
}

// The marks differ in shape as well as colour.
var marks = map[loop.Status]span{loop.Passed: green.of("✓"), loop.Failed: red.of("✗"), loop.Pending: dim.of("○"), loop.Proposed: yellow.of("?")}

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
	case v.State == loop.Review, v.State == loop.Done:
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

// brief says in a line or two where a command has left a loop.
func (a *app) brief(v loop.View) {
	a.out.line(bold.of(v.Slug), plain.of("  "), stateSpan(v))
	switch {
	case v.Kind == loop.KindScheduled:
		a.briefSchedule(v)
	case v.Detail != "":
		a.out.prose("  ", v.Detail)
	case v.State == loop.Running:
		a.out.prose("  ", "Follow it with `rondo wait "+v.Slug+"`.")
	case v.State == loop.Planning && len(v.Checks) == 0:
		a.out.prose("  ", "Have its checks written with `rondo prepare "+v.Slug+"`, or add them with `rondo edit "+v.Slug+"`.")
	case v.State == loop.Planning:
		a.out.prose("  ", "Start it with `rondo run "+v.Slug+"`.")
	}
}

// card is the result of a loop: where it stands, and what to type next.
func (a *app) card(d engine.Detail) {
	if d.Kind == loop.KindScheduled {
		a.runCard(d.View, d.Run)
		return
	}
	if a.out.terminal {
		a.out.line()
	}
	facts := []string{loop.Count(d.Iteration, "iteration"), "", d.Spent().Words()}
	if d.Change.Files > 0 {
		facts[1] = d.Change.String()
	}
	a.out.line(bold.of(d.Slug), plain.of("  "), stateSpan(d.View), dim.f("  %s", joinFacts(facts...)))
	a.checks(d.Checks)
	if d.Metric != nil {
		a.out.line(append(append([]span{plain.of("  ")}, sparkline(*d.Metric)...), plain.f("  %s", d.Metric))...)
	}
	a.section("Question", d.Question)
	if d.Reason == loop.ReasonPlanApproval {
		a.section("Plan", d.Plan)
	}
	if d.Reason == loop.ReasonTestsChanged {
		a.lockedEdits(d.ID)
	}
	if d.Reason == loop.ReasonPrepared {
		a.section("Summary", d.Summary)
	}
	if d.Detail != "" {
		a.out.line()
		a.out.prose("  ", d.Detail)
	}
}

// lockedEdits shows the start of the agent's edits to locked files. The halt
// names the command for all of them, so one that cannot be read is passed over.
func (a *app) lockedEdits(id string) {
	const mostFiles, mostLines = 3, 30
	all, _ := call(a, api.Diff, engine.DiffQuery{Ref: engine.Ref{Name: id}})
	locked := slices.DeleteFunc(all.Files, func(f engine.DiffFile) bool { return !f.Locked })
	for _, f := range locked[:min(len(locked), mostFiles)] {
		if one, err := call(a, api.Diff, engine.DiffQuery{Ref: engine.Ref{Name: id}, Path: f.Path, Patch: true}); err == nil {
			lines := strings.SplitN(string(one.Patch), "\n", mostLines+1)
			if len(lines) > mostLines && lines[mostLines] != "" {
				lines[mostLines] = "…"
			}
			a.out.line()
			a.out.hunks("  ", strings.Join(lines, "\n"))
		}
	}
}

func (a *app) checks(checks []loop.CheckView) {
	for _, c := range checks {
		note := ""
		switch {
		case c.Status == loop.Proposed:
			note = "  proposed: " + c.Run
		case c.Kind != loop.CheckCommand:
			note = "  " + string(c.Kind)
		}
		a.out.line(plain.of("  "), marks[c.Status], dim.f(" %d ", c.ID), plain.of(c.About), dim.of(note))
		if c.Status == loop.Failed && c.Reason != "" {
			a.out.prose("      ", c.Reason)
		}
	}
}

func (a *app) section(title, text string) {
	if strings.TrimSpace(text) != "" {
		a.out.line()
		a.out.line(bold.of("  " + title))
		a.out.prose("  ", text)
	}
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
