package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/loop"
)

func (a *app) show() *cobra.Command {
	var asFile, asMarkdown bool
	cmd := a.command("show NAME", "Show where a loop stands, or one run as NAME:N", "rondo show iso-weeks\nrondo show iso-weeks --file > goal.md", func(args []string) error {
		d, err := call(a, api.Show, a.ref(args[0]))
		if err != nil {
			return err
		}
		return a.print(d, func() {
			switch {
			case asFile:
				a.out.raw(config.FormatLoop(d.Spec))
			case asMarkdown:
				a.out.raw(markdownSummary(d))
			case d.Kind == loop.KindScheduled:
				a.showSchedule(d)
			default:
				a.showGoal(d)
			}
		})
	})
	cmd.Flags().BoolVar(&asFile, "file", false, "print the loop as a loop file")
	cmd.Flags().BoolVar(&asMarkdown, "markdown", false, "print a Markdown summary, as for the page of a CI job")
	return cmd
}

func (a *app) showGoal(d engine.Detail) {
	a.card(d)
	a.section("Goal", d.Spec.Text)
	if d.Reason != loop.ReasonPlanApproval {
		a.section("Plan", d.Plan)
	}
	for _, f := range d.Failures {
		a.section(fmt.Sprintf("%s (%s)", f.Run, f.Cause), f.Extract)
	}
	a.section("Digest", d.Digest)
	a.out.line()
	var rows facts
	fact := rows.add
	fact("Name", d.Name)
	fact("Agent", joinFacts(d.Agent, d.Model, d.Effort, string(d.Permission)))
	if d.Step != nil {
		fact("Now", joinFacts(position(d.View), d.Step.Purpose.Doing(), age(d.Step.StartedAt)))
	}
	if d.Commit != "" {
		fact("Branch", fmt.Sprintf("%s at %.10s, from %s", d.Branch, d.Commit, d.Spec.From))
	}
	fact("Hidden", strings.Join(d.Hidden, " "))
	fact("Setup", strings.Join(d.Spec.Setup, "; "))
	fact("Limits", joinFacts(loop.Count(d.MaxIterations, "iteration"), d.Spec.BuildTime.String()+" a build", caps(d.Spec)))
	a.out.table(nil, rows)
}

func caps(s loop.Spec) string {
	left, _ := s.Left(loop.Usage{})
	return left.Words()
}
