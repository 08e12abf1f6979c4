package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

func (a *app) show() *cobra.Command {
	var asFile, asMarkdown bool
	cmd := a.command("show [NAME]", "Show a loop's state, checks and result",
		"rondo show iso-weeks\nrondo show iso-weeks --file > goal.md", func(args []string) error {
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
				case d.Kind == spec.KindScheduled:
					a.showSchedule(d)
				default:
					a.showGoal(d)
				}
			})
		})
	cmd.Long = runHelp
	cmd.Flags().BoolVar(&asFile, "file", false, "print the loop as a loop file")
	cmd.Flags().BoolVar(&asMarkdown, "markdown", false, "print a Markdown summary, as for the page of a CI job")
	return cmd
}

func (a *app) showGoal(d ops.Detail) {
	a.card(d)
	a.showAlerts(d.View)
	a.section(d.Spec.TextTitle(), d.Spec.Text)
	if d.Reason != loop.ReasonPlanApproval {
		a.section("Plan", d.Plan)
	}
	for _, f := range d.Failures {
		a.section(fmt.Sprintf("%s (%s)", f.Run, f.Cause), f.Extract)
	}
	a.section("Summary of the work", d.Digest)
	var now string
	if d.Step != nil {
		now = text.Facts(view.Position(d.View), d.Step.Kind.Doing(), age(d.Step.StartedAt))
	}
	a.facts(d.Spec, []text.Fact{
		{Name: "Now", Value: now},
		{Name: "Branch", Value: when(d.Commit != "", fmt.Sprintf("%s at %.10s", d.Branch, d.Commit))},
		{Name: "Built by", Value: view.BuiltBy(d.Builders, d.Agent)},
		{Name: "Hidden", Value: strings.Join(d.Hidden, " ")},
	})
}

func (a *app) showSchedule(d ops.Detail) {
	a.runCard(d)
	a.showAlerts(d.View)
	a.section(d.Spec.TextTitle(), d.Spec.Text)
	facts := []text.Fact{
		{Name: "State", Value: string(d.State)},
		{Name: "Schedule", Value: fmt.Sprintf("%s (%s)", d.ScheduleWords, d.TZ)},
		{Name: "Next run", Value: nextRun(d.View)},
		{Name: "Pull request", Value: d.RequestURL},
	}
	if r := d.Run; r != nil {
		facts = append(facts,
			text.Fact{Name: "This run", Value: text.Facts(calendar.Moment(r.StartedAt, d.TZ), r.Source())},
			text.Fact{Name: "Continued", Value: strings.Join(r.Continued, ", ")},
		)
		// The rest is worth showing even if the chats cannot be listed.
		followUps, _ := call(a, api.ListChats, chat.Filter{LoopID: d.ID, Run: r.Number})
		for _, c := range followUps {
			facts = append(facts, text.Fact{Name: "Follow-up", Value: "rondo chat resume " + c.ID})
		}
		if last := d.LastRun; last != nil && last.Number > r.Number {
			facts = append(facts, text.Fact{Name: "Latest", Value: text.Facts(fmt.Sprintf("run %d", last.Number), last.Standing(), last.Gist())})
		}
	}
	a.facts(d.Spec, facts)
}

// facts prints a loop's name, what is so of it now, and its settings.
func (a *app) facts(s spec.Spec, now []text.Fact) {
	var rows [][]span
	for _, f := range slices.Concat([]text.Fact{{Name: "Name", Value: s.Name}}, now, s.Overview()) {
		if f.Value != "" {
			rows = append(rows, []span{dim.of("  " + f.Name), plain.of(f.Value)})
		}
	}
	a.out.line()
	a.out.table(nil, rows)
}
