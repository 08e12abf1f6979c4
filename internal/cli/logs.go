package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
)

func (a *app) logs() *cobra.Command {
	var (
		follow, prompts bool
		step            string
	)
	cmd := a.command("logs [NAME]", "Show the output of a loop's agent and checks",
		"rondo logs iso-weeks -f\nrondo logs iso-weeks --step build-2 --prompts", func(args []string) error {
			d, err := call(a, api.Show, a.ref(args[0]))
			if err != nil {
				return err
			}
			q := ops.LogQuery{Ref: ops.Ref{Name: d.ID}, Step: step, Onward: step == "", Wait: follow}
			if follow && step == "" && d.Step != nil && d.Step.Kind != loop.StepPoll {
				q.Step = d.Step.ID
			}
			p := logPrinter{screen: a.out, prompts: prompts}
			defer p.endLine()
			show := p.print
			if a.json {
				var end func()
				show, end = a.logArray()
				defer end()
			}
			if d.Kind == spec.KindScheduled && q.Step == "" {
				return a.runLogs(d, show)
			}
			if step == "" {
				a.pointToTaskLogs(d)
			}
			return a.readLog(q, show)
		})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "start at the running step, and keep printing while the loop runs")
	cmd.Flags().StringVar(&step, "step", "", "show only the step `ID`")
	cmd.Flags().BoolVar(&prompts, "prompts", false, "show the prompts too")
	return cmd
}

// pointToTaskLogs says where a list's agents are, since its own log holds none of their work on the tasks.
func (a *app) pointToTaskLogs(d ops.Detail) {
	for _, t := range slices.Backward(d.Tasks) {
		if t.Loop != "" && !a.json {
			a.tell("Each task has a log of its own. For task %s, run `rondo logs %s`.", t.ID, t.Loop)
			return
		}
	}
}

// readLog shows all that a query leads to. One that waits goes on until the loop rests.
func (a *app) readLog(q ops.LogQuery, show func(ops.Log)) error {
	for {
		log, err := call(a, api.Log, q)
		if err != nil {
			return err
		}
		show(log)
		q.Step, q.Cursor = log.Step, log.Next
		if log.End && (!q.Wait || !log.Busy) {
			return nil
		}
	}
}

// logArray prints entries as one JSON array, without holding them all.
func (a *app) logArray() (show func(ops.Log), end func()) {
	a.out.raw("[")
	show = func(log ops.Log) {
		for _, e := range log.Entries {
			if a.printed {
				a.out.raw(",")
			}
			_ = a.printJSON(struct {
				Step string `json:"step"`
				transcript.Entry
			}{log.Step, e})
		}
	}
	return show, func() {
		a.printed = true
		a.out.raw("]\n")
	}
}

// logPrinter prints transcripts as they stream.
type logPrinter struct {
	*screen
	prompts bool
	step    string
	kind    transcript.Kind
}

func (p *logPrinter) print(log ops.Log) {
	for _, e := range log.Entries {
		if e.Kind == transcript.Spent || e.Kind == transcript.Prompt && !p.prompts || e.Text == "" {
			continue
		}
		if e.Kind != p.kind || !e.Kind.Streams() || log.Step != p.step {
			p.endLine()
		}
		if log.Step != p.step {
			// An id does not tell that some steps are meant to fail, such as the new tests on the old code.
			p.line(bold.f("── %s", log.Step), plain.of("  "+loop.KindOfStep(log.Step).Doing()),
				dim.f("  %s", e.At.Local().Format("Jan 2 15:04:05")))
		}
		p.step, p.kind = log.Step, e.Kind
		p.stream(entrySpan(e))
	}
}

func entrySpan(e transcript.Entry) span {
	switch {
	case e.Kind == transcript.Tool:
		return cyan.of("▸ " + e.Text)
	case e.Kind == transcript.ToolEnd && e.Failed:
		return red.of("✗ " + text.Clip(e.Text, 2000))
	case e.Kind == transcript.ToolEnd:
		return dim.of(text.Clip(e.Text, 2000))
	case e.Kind == transcript.Text, e.Kind == transcript.Output:
		return plain.of(e.Text)
	}
	return dim.of(e.Text)
}

// runLogs prints the transcripts of one run.
func (a *app) runLogs(d ops.Detail, show func(ops.Log)) error {
	if d.Run == nil || len(d.Run.Steps) == 0 {
		a.tell("No agent or command has said anything.")
		return nil
	}
	for _, step := range d.Run.Steps {
		if err := a.readLog(ops.LogQuery{Ref: ops.Ref{Name: d.ID}, Step: step}, show); err != nil {
			return err
		}
	}
	return nil
}
