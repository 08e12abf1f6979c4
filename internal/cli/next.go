package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/ops"
)

func (a *app) next() *cobra.Command {
	var (
		q     ops.TimesQuery
		after string
	)
	cmd := a.command("next WHEN", "Show when a schedule would be due",
		"rondo next \"weekdays 9am\" --tz Europe/Madrid\nrondo next \"0 9 1-7 * 1\" -n 10", func(args []string) (err error) {
			q.Schedule = args[0]
			if q.Count < 1 {
				return fault.Invalid("count", "must be 1 or more")
			}
			if after != "" {
				q.After, err = readTime(after, q.TZ)
				if err != nil {
					return err
				}
			}
			times, err := ops.NextTimes(q)
			if err != nil {
				return err
			}
			return a.print(times.Times, func() { a.times("", times) })
		})
	cmd.Long = whenHelp
	cmd.Flags().StringVar(&q.TZ, "tz", "", flagFor("tz").usage)
	cmd.Flags().StringVar(&after, "after", "", "start after `TIME`, such as 2027-03-14T09:00:00Z or \"2027-03-14 09:00\" (default: now)")
	cmd.Flags().IntVarP(&q.Count, "count", "n", 3, "show `N` times")
	return cmd
}

// readTime reads RFC 3339, or a date and perhaps a time of day in a zone.
func readTime(text, tz string) (time.Time, error) {
	machine, _ := config.MachineZone()
	zone, err := calendar.Zone(cmp.Or(tz, machine))
	if err != nil {
		return time.Time{}, fault.Invalid("tz", "%v", err)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1), zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fault.Invalid("after", "%q is not a time such as 2027-03-14T09:00:00Z or \"2027-03-14 09:00\"", text)
}
