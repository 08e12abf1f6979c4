package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

const whenHelp = `WHEN is manual, hourly, daily, "weekdays 9am", "mon,thu 17:30", "every 15m",
"9am-5pm hourly on weekdays", "first monday of the month", five-field cron, an
RRULE, or once: "at 18:00", "in 30m". Where it names no time, 9:00 is chosen.`

func (a *app) schedule() *cobra.Command {
	var (
		flags          changes
		file, template string
	)
	cmd := a.command("schedule [WHEN] [INSTRUCTIONS]", "Have your agent do a task on a schedule",
		`rondo schedule "weekdays 9:00" "Point out anything risky in what landed" --permission read-only
rondo schedule --template nightly-review
rondo schedule -f review.md`, func(args []string) error {
			read, err := readSchedule(file, template)
			s := read.Spec
			switch saved := file+template != ""; {
			case err != nil:
				return err
			case file != "" && template != "", saved && len(args) == 2:
				return fault.Invalid("instructions", "give them in quotes, or with -f, or with --template, but in one way only")
			case !saved && len(args) < 2:
				return fault.Invalid("", "give WHEN and INSTRUCTIONS, each in quotes; or a loop file with -f; or --template").
					Among(config.TemplateNames()...)
			case s.Kind != spec.KindScheduled:
				return fault.Invalid("kind", "%s is a %s loop; start it with `rondo until -f`", file, s.Kind)
			case len(args) == 2 && !isSchedule(args[0]) && isSchedule(args[1]):
				return fault.Invalid("", "WHEN comes first; use `rondo schedule %q INSTRUCTIONS`", args[1])
			case len(args) == 2:
				s.Schedule, s.Text = args[0], args[1]
			case len(args) == 1:
				flags = append(flags, change{flagFor("schedule"), args[0]})
			}
			if err := flags.apply(&s, false); err != nil {
				return err
			}
			made, err := call(a, api.Create, ops.Creation{Dir: a.folder(), Spec: s, Paused: read.Paused, Env: a.env()})
			made.Remarks = append(made.Remarks, text.Filled(read.Remark)...)
			return a.saved(made, flags.blameFile(err, file, s))
		})
	cmd.Long = `Each run is a fresh agent session in a private checkout of the source branch. You
are told only of a failure, or of something that needs your attention.

` + whenHelp
	cmd.Flags().StringVarP(&file, "file", "f", "",
		"read the instructions and their settings from `FILE`: a loop file, a SKILL.md or Codex's automation.toml")
	cmd.Flags().StringVar(&template, "template", "", "start from the template `NAME`: "+strings.Join(config.TemplateNames(), ", "))
	flags.declare(cmd, creationFlags(spec.Task)...)
	return cmd
}

func readSchedule(file, template string) (read config.ScheduleFile, err error) {
	read.Spec = spec.Defaults(spec.KindScheduled)
	switch {
	case template != "":
		read.Spec, err = config.Template(template)
	case file != "":
		read, err = config.LoadSchedule(file)
	}
	return read, err
}

func isSchedule(words string) bool {
	_, err := ops.NextTimes(ops.TimesQuery{Schedule: words, Count: 1})
	return err == nil
}

// saved says what a new scheduled loop will do, and when.
func (a *app) saved(made ops.Created, err error) error {
	if err != nil {
		return err
	}
	a.announce(made)
	defer a.offerService(made.View)
	return a.print(made.View, func() { a.timetable(made.View) })
}
