package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/loop"
)

func (a *app) runs() *cobra.Command {
	return a.command("runs NAME", "List a scheduled loop's next run, and its history", "rondo runs nightly-review", func(args []string) error {
		runs, err := call(a, api.Runs, a.ref(args[0]))
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(runs)
		}
		d, err := call(a, api.Show, a.ref(args[0]))
		if err != nil {
			return err
		}
		a.out.line(dim.of("Next run  "), plain.of(nextRun(d.View)))
		rows := make([][]span, len(runs))
		for i, r := range runs {
			rows[i] = []span{
				bold.of(strconv.Itoa(r.Number)), runSpan(r), plain.of(string(r.Trigger)), dim.of(loop.Moment(r.StartedAt, d.TZ)[4:]),
				dim.of(took(r)), dim.of(r.Words()), plain.of(r.Gist()),
			}
		}
		if len(rows) > 0 {
			a.out.table([]string{"RUN", "STATUS", "TRIGGER", "STARTED", "TOOK", "SPENT", "SUMMARY"}, rows)
		}
		return nil
	})
}

func (a *app) dismiss() *cobra.Command {
	return a.steering("dismiss NAME", "Take a scheduled loop out of the inbox", "rondo dismiss nightly-review", func(args []string) (api.Moved, error) {
		return call(a, api.Dismiss, a.target(args[0]))
	})
}

func nextRun(v loop.View) string {
	switch {
	case v.State == loop.Paused:
		return "none, while it is paused"
	case v.NextRun.IsZero():
		return "only by hand"
	}
	return joinFacts(loop.Moment(v.NextRun, v.TZ), ahead(v.NextRun))
}

func took(r loop.Run) string {
	switch {
	case !r.Real():
		return ""
	case r.EndedAt.IsZero():
		return age(r.StartedAt)
	}
	return loop.Roughly(r.EndedAt.Sub(r.StartedAt))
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

// runProgress is a scheduled loop's cell in a table: its last run, and its next.
func runProgress(v loop.View) string {
	var last, next string
	if v.LastRun != nil {
		last = v.LastRun.Standing()
	}
	if v.Manual {
		next = "manual"
	} else if !v.NextRun.IsZero() {
		next = "next in " + loop.Roughly(time.Until(v.NextRun))
	}
	return joinFacts(last, next)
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

// runCard is the result of a run: the cause of a failure first, then the summary.
func (a *app) runCard(v loop.View, r *loop.Run) {
	if a.out.terminal {
		a.out.line()
	}
	if r == nil {
		a.out.line(bold.of(v.Slug), plain.of("  "), stateSpan(v), dim.of("  no run yet"))
		r = &loop.Run{}
	} else {
		a.out.line(bold.of(v.Slug), plain.f("  run %d  ", r.Number), runSpan(*r), dim.f("  %s", joinFacts(string(r.Trigger), took(*r), r.Words())))
	}
	a.checks(v.Checks)
	a.section("Cause", r.Error)
	a.section("Summary", r.Summary)
	a.section("Remarks", strings.Join(r.Remarks, "\n"))
	if v.State == loop.Paused {
		a.out.line()
		a.out.prose("  ", v.Detail)
	}
}

func (a *app) showSchedule(d engine.Detail) {
	a.runCard(d.View, d.Run)
	if d.Alert != nil && d.Alert.Kind != loop.AlertPaused && (d.Run == nil || d.Alert.Run != d.Run.Number || d.Alert.Kind == loop.AlertMemory) {
		a.section("In your inbox", d.Alert.Text)
	}
	a.section(cmp.Or(when(d.Spec.Guards(), "Goal of a repair"), "Instructions"), d.Spec.Text)
	a.out.line()
	var rows facts
	fact, s := rows.add, d.Spec
	fact("Name", d.Name)
	fact("State", string(d.State))
	fact("Schedule", fmt.Sprintf("%s (%s)", d.ScheduleWords, d.TZ))
	fact("Next run", nextRun(d.View))
	if r := d.Run; r != nil {
		fact("This run", joinFacts(loop.Moment(r.StartedAt, d.TZ), at(r.From, r.Base)))
		fact("Continued", strings.Join(r.Continued, ", "))
	}
	if last := d.LastRun; last != nil && d.Run != nil && last.Number > d.Run.Number {
		fact("Latest", joinFacts(fmt.Sprintf("run %d", last.Number), last.Standing(), last.Gist()))
	}
	fact("Agent", joinFacts(d.Agent, d.Model, d.Effort, string(d.Permission)))
	fact("From", s.From)
	fact("Only if", joinFacts(when(s.IfChanged, "the branch has moved"), s.If))
	fact("Setup", strings.Join(s.Setup, "; "))
	fact("Destination", s.Destination)
	if !s.Guards() {
		fact("Memory", when(s.NoMemory, "off")+when(!s.NoMemory, "on"))
		fact("Limits", joinFacts(s.RunTime.String()+" a run", caps(s)))
	}
	a.out.table(nil, rows)
}

func at(branch, commit string) string {
	return when(commit != "", fmt.Sprintf("%s at %.10s", branch, commit))
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// followedRun returns the run that a command has just followed. It may have been
// skipped, and then is not the one that a loop shows by itself.
func followedRun(d engine.Detail) *loop.Run {
	if d.LastRun != nil && (d.Run == nil || d.Run.Number != d.LastRun.Number) {
		return d.LastRun
	}
	return d.Run
}

// runLogs prints the transcripts of one run.
func (a *app) runLogs(d engine.Detail, show func(engine.Log)) error {
	if d.Run == nil || len(d.Run.Steps) == 0 {
		a.tell("No agent or command has said anything.")
		return nil
	}
	for _, step := range d.Run.Steps {
		if err := a.readLog(engine.LogQuery{Ref: engine.Ref{Name: d.ID}, Step: step}, show); err != nil {
			return err
		}
	}
	return nil
}
