package cli

import (
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/calendar"
)

func (a *app) runs() *cobra.Command {
	const short = "List a scheduled loop's next run, and its history"
	return a.command("runs [NAME]", short, "rondo runs nightly-review", func(args []string) error {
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
				bold.of(strconv.Itoa(r.Number)), runSpan(r), plain.of(string(r.Trigger)), dim.of(calendar.Moment(r.StartedAt, d.TZ)[4:]),
				dim.of(r.Took(time.Now())), dim.of(r.Words()), plain.of(r.Gist()),
			}
		}
		if len(rows) > 0 {
			a.out.table([]string{"RUN", "STATUS", "TRIGGER", "STARTED", "TOOK", "SPENT", "SUMMARY"}, rows)
		}
		return nil
	})
}
