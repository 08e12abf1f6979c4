package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

// brief says in a line or two where a command has left a loop.
func (a *app) brief(v loop.View) {
	a.out.line(bold.of(v.Slug), plain.of("  "), stateSpan(v))
	switch {
	case v.Kind == spec.KindScheduled:
		a.briefSchedule(v)
	case v.Detail != "":
		a.out.prose("  ", v.Detail)
	case v.State == loop.Running:
		a.out.prose("  ", "Follow it with `rondo wait "+v.Slug+"`.")
	case v.State == loop.Planning && len(v.Checks) == 0:
		a.out.prose("  ", "Start it with `rondo run "+v.Slug+"`, or first have tests written for it with `rondo prepare "+v.Slug+"`.")
	case v.State == loop.Planning:
		a.out.prose("  ", "Start it with `rondo run "+v.Slug+"`.")
	}
}

// briefSchedule is the rest of brief for a scheduled loop.
func (a *app) briefSchedule(v loop.View) {
	if r := v.LastRun; r != nil && r.Status == loop.RunRunning {
		a.out.prose("  ", fmt.Sprintf("Run %d is going. Follow it with `rondo wait %s`.", r.Number, v.Slug))
	}
	if v.Detail != "" {
		a.out.prose("  ", v.Detail)
	} else {
		a.timetable(v)
	}
}

// card is the result of a loop: where it stands, and what to type next.
func (a *app) card(d ops.Detail) {
	if d.Kind == spec.KindScheduled {
		a.runCard(d)
		return
	}
	if a.out.terminal {
		a.out.line()
	}
	facts := []string{view.Progress(d.View), "", d.Spent().Words()}
	if d.Change.Files > 0 {
		facts[1] = d.Change.String()
	}
	a.out.line(bold.of(d.Slug), plain.of("  "), stateSpan(d.View), dim.f("  %s", text.Facts(facts...)))
	a.checks(d.Checks)
	a.tasks(d.View)
	a.evidence(d.Evidence)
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
	if r := d.PullRequest; r != nil && d.State != loop.Done {
		a.out.line(plain.of("  "), cyan.of(r.URL))
	}
}

// runCard is the result of a run: the cause of a failure first, then the summary.
func (a *app) runCard(d ops.Detail) {
	v, r := d.View, d.Run
	if a.out.terminal {
		a.out.line()
	}
	if r == nil {
		a.out.line(bold.of(v.Slug), plain.of("  "), stateSpan(v), dim.of("  no run yet"))
		r = &loop.Run{}
	} else {
		a.out.line(bold.of(v.Slug), plain.f("  run %d  ", r.Number), runSpan(*r),
			dim.f("  %s", text.Facts(string(r.Trigger), r.Took(time.Now()), r.Words())))
	}
	a.checks(v.Checks)
	a.section("Cause", r.Error)
	a.section("Summary", r.Summary)
	if r.Step == "" {
		a.section("The --if command printed", r.GateOutput)
	}
	a.section("Changes", runChanges(d))
	a.section("Next", view.WithCommands("", r.Next))
	a.section("Remarks", strings.Join(r.Remarks, "\n"))
	if v.State == loop.Paused || v.Waits() {
		a.out.line()
		a.out.prose("  ", v.Detail)
	}
}

// runChanges says where a run's changes have gone, or how to land them.
func runChanges(d ops.Detail) string {
	r, landing := d.Run, d.RunLanding
	switch {
	case r == nil || !r.Changed() || r.Status == loop.RunRunning:
		return ""
	case landing == nil:
		name := fmt.Sprintf("%s:%d", d.Slug, r.Number)
		return view.WithCommands("", []next.Action{next.Diff.To("Read them").On(name), next.Approve.To("Land them").On(name)})
	case landing.State == loop.Running:
		return "They are being checked in the loop " + landing.Slug + "."
	}
	return landing.Detail
}

// followedRun returns the run that a command has just followed. It may have been
// skipped, and then is not the one that a loop shows by itself.
func followedRun(d ops.Detail) *loop.Run {
	if d.LastRun != nil && (d.Run == nil || d.Run.Number != d.LastRun.Number) {
		return d.LastRun
	}
	return d.Run
}

// lockedEdits shows the start of the agent's edits to locked files. The card
// names the command for all of them, so one that cannot be read is passed over.
func (a *app) lockedEdits(id string) {
	const mostFiles, mostLines = 3, 30
	all, _ := call(a, api.Diff, ops.DiffQuery{Ref: ops.Ref{Name: id}})
	locked := slices.DeleteFunc(all.Files, func(f ops.DiffFile) bool { return !f.Locked })
	for _, f := range locked[:min(len(locked), mostFiles)] {
		if one, err := call(a, api.Diff, ops.DiffQuery{Ref: ops.Ref{Name: id}, Path: f.Path, Patch: true}); err == nil {
			lines := strings.SplitN(string(one.Patch), "\n", mostLines+1)
			if len(lines) > mostLines && lines[mostLines] != "" {
				lines[mostLines] = "…"
			}
			a.out.line()
			a.out.hunks("  ", strings.Join(lines, "\n"))
		}
	}
}

func (a *app) evidence(e *loop.EvidenceView) {
	if e == nil || len(e.Lines) == 0 {
		return
	}
	a.out.line()
	for _, line := range e.Lines {
		a.out.line(plain.of("  "), tones[line.Tone], plain.of(line.Text))
	}
}

func (a *app) checks(checks []loop.CheckView) {
	for _, c := range checks {
		note := ""
		switch {
		case c.Status == loop.Proposed:
			note = "  proposed: " + c.Run
		case c.Kind != loop.CheckCommand:
			note = "  (" + string(c.Kind) + " check)"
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

// announce says what was decided for a new loop, before any of it takes effect.
func (a *app) announce(made ops.Created) {
	v := made.View
	a.err.line(bold.of(v.Slug), dim.f("  %s", text.Facts(v.Who(), "permission "+string(v.Permission), made.From)))
	// Warnings come first, since a remark may say what to do about one.
	for _, warning := range made.Warnings {
		a.err.styledProse(yellow, "  ", warning)
	}
	for _, remark := range made.Remarks {
		a.err.styledProse(dim, "  ", remark)
	}
	if len(made.Hidden) > 0 {
		a.err.styledProse(dim, "  ", "Hidden from the agent: "+text.ListUpTo(made.Hidden, 20))
	}
	if len(made.Locked) > 0 {
		a.err.styledProse(dim, "  ", "Locked, so the checks use your originals: "+text.ListUpTo(made.Locked, 4))
	}
	a.announceTasks(v)
}
