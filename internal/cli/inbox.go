package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

func (a *app) inbox() *cobra.Command {
	return a.command("inbox", "List what needs you, in every project", "rondo inbox", func([]string) error {
		views, err := call(a, api.List, ops.Filter{NeedsPerson: true})
		if err != nil {
			return err
		}
		return a.print(views, func() { a.listInbox(views) })
	})
}

func (a *app) listInbox(views []loop.View) {
	if len(views) == 0 {
		a.tell("Nothing needs you.")
	}
	entries := 0
	entry := func(v loop.View, title span, ago, text string) {
		if entries > 0 {
			a.out.line()
		}
		entries++
		a.out.line(bold.of(v.Slug), plain.of("  "), title, dim.f("  %s ago · %s", ago, v.Project))
		a.out.prose("  ", text)
	}
	for _, v := range views {
		if v.Alert == nil {
			entry(v, stateSpan(v), age(v.Since), strings.Join(text.Filled(v.Question, v.Detail), "\n"))
		}
		for _, alert := range v.Alerts {
			entry(v, yellow.of(view.AlertTitle(alert)), age(alert.At), alertText(v, alert))
		}
	}
}

// alertText is an entry of the inbox, with the commands that open and dismiss it.
func alertText(v loop.View, alert loop.Alert) string {
	text := view.WithCommands(alert.Text, alert.Next)
	if alert.Run == 0 {
		return fmt.Sprintf("%s\nClear this with `rondo dismiss %s --kind %s`.", text, v.Slug, alert.Kind)
	}
	return fmt.Sprintf("%s\nSee `rondo show %s:%d`, then `rondo dismiss %[2]s:%[3]d`.", text, v.Slug, alert.Run)
}

func (a *app) showAlerts(v loop.View) {
	var texts []string
	for _, alert := range v.Alerts {
		texts = append(texts, alertText(v, alert))
	}
	a.section("In your inbox", strings.Join(texts, "\n\n"))
}

func (a *app) dismiss() *cobra.Command {
	var kind string
	short := "Clear a loop's entries from the inbox"
	cmd := a.steering("dismiss [NAME]", short, "rondo dismiss nightly-review", func(args []string) (api.Moved, error) {
		return call(a, api.Dismiss, api.Dismissal{Target: a.target(args[0]), Kind: loop.AlertKind(kind)})
	})
	cmd.Long = runHelp
	cmd.Flags().StringVar(&kind, "kind", "", "only entries of this `KIND`: attention, failed, paused, missed, memory or notice")
	return cmd
}

func (a *app) testNotice() *cobra.Command {
	short := "Send a test notification to each place that is set up"
	return a.command("test-notice", short, "rondo test-notice", func([]string) error {
		deliveries, err := call(a, api.TestNotice, api.None{})
		if err != nil {
			return err
		}
		err = a.print(deliveries, func() {
			var rows [][]span
			for _, d := range deliveries {
				rows = append(rows, []span{bold.of(d.Target), plain.of(cmp.Or(d.Error, "delivered"))})
			}
			a.out.table(nil, rows)
		})
		if err == nil && deliveries.Err() != nil {
			return exitCode(loop.ExitError)
		}
		return err
	})
}
