package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/loop"
)

var timingFlags = []specFlag{
	{"tz", "read the schedule in the time `ZONE` (default: this machine's)", func(s *loop.Spec) any { return &s.TZ }},
	{"if", "run only if `CMD` exits 0; exit 1 skips the run", func(s *loop.Spec) any { return &s.If }},
	{"catch-up", "make up for missed runs with one run", func(s *loop.Spec) any { return &s.CatchUp }},
}

var runFlags = []specFlag{
	{"if-changed", "skip the run if the branch has not moved", func(s *loop.Spec) any { return &s.IfChanged }},
	{"run-time", "fail a run after `DURATION` (default 2h)", func(s *loop.Spec) any { return &s.RunTime }},
	{"no-memory", "give the runs no memory", func(s *loop.Spec) any { return &s.NoMemory }},
	{"destination", "send builds and tests to a new destination of `PROVIDER`, or to PROVIDER:ID", func(s *loop.Spec) any { return &s.Destination }},
}

// rescheduleFlags stand in edit for the arguments of schedule.
var rescheduleFlags = []specFlag{
	{"instructions", "replace the instructions with `TEXT`", func(s *loop.Spec) any { return &s.Text }},
	{"schedule", "run the loop `WHEN`", func(s *loop.Spec) any { return &s.Schedule }},
}

const whenHelp = `WHEN is manual, hourly, "daily 9:00", "weekdays 9am", "mon,thu 17:30",
"monthly 15 9:00", "every 15m", five-field cron, or once: "at 18:00", "in 30m".`

func (a *app) schedule() *cobra.Command {
	var (
		flags          changes
		file, template string
	)
	cmd := a.command("schedule [WHEN] [INSTRUCTIONS]", "Save a task that runs by itself, and remembers",
		`rondo schedule "weekdays 9:00" "Point out anything risky in what landed" --permission read-only
rondo schedule --template nightly-review
rondo schedule -f review.md`, func(args []string) error {
			spec, err := readSpec(loop.KindScheduled, file, nil)
			if template != "" {
				spec, err = config.Template(template)
			}
			switch saved := file+template != ""; {
			case err != nil:
				return err
			case file != "" && template != "", saved && len(args) == 2:
				return loop.Invalid("instructions", "give them in quotes, or with -f, or with --template, but in one way only")
			case !saved && len(args) < 2:
				return loop.Invalid("", "give WHEN and INSTRUCTIONS, each in quotes; or a loop file with -f; or --template").Among(config.TemplateNames()...)
			case spec.Kind != loop.KindScheduled:
				return loop.Invalid("kind", "%s is a %s loop; start it with `rondo until -f`", file, spec.Kind)
			case len(args) == 2 && !isSchedule(args[0]) && isSchedule(args[1]):
				return loop.Invalid("", "WHEN comes first; use `rondo schedule %q INSTRUCTIONS`", args[1])
			case len(args) == 2:
				spec.Schedule, spec.Text = args[0], args[1]
			case len(args) == 1:
				spec.Schedule = args[0]
			}
			if err := flags.apply(&spec, false); err != nil {
				return err
			}
			return a.saved(call(a, api.Create, engine.Creation{Dir: a.folder(), Spec: spec, Env: a.env()}))
		})
	cmd.Long = `Each run is a fresh agent session in a private checkout of the source branch. You
are told only of a failure, or of something that needs your attention.

` + whenHelp
	cmd.Flags().StringVarP(&file, "file", "f", "", "read the instructions and their settings from the loop `FILE`")
	cmd.Flags().StringVar(&template, "template", "", "start from the template `NAME`: "+strings.Join(config.TemplateNames(), ", "))
	flags.declare(cmd, timingFlags, runFlags, commonFlags)
	return cmd
}

func isSchedule(text string) bool {
	_, err := engine.NextTimes(engine.TimesQuery{Schedule: text, Count: 1})
	return err == nil
}

func (a *app) keep() *cobra.Command {
	var flags changes
	cmd := a.command("keep [NAME] WHEN", "Keep checks green: on a schedule, find what broke them and queue a repair",
		"rondo keep iso-weeks hourly\nrondo keep --check \"go test ./...\" \"every 30m\"", func(args []string) (err error) {
			in := api.Keeping{Creation: engine.Creation{Dir: a.folder(), Spec: loop.Defaults(loop.KindScheduled), Env: a.env()}}
			if len(args) == 2 {
				in.Of = a.ref(args[0])
				if in.Spec, err = call(a, api.GuardOf, in.Of); err != nil {
					return err
				}
			}
			in.Spec.Schedule = args[len(args)-1]
			switch err := flags.apply(&in.Spec, false); {
			case err != nil:
				return err
			case len(args) == 2:
				return a.saved(call(a, api.Keep, in))
			case len(in.Spec.Check) == 0:
				return loop.Invalid("check", "a guard needs checks; use `rondo keep NAME WHEN` for a finished goal loop's, or `rondo keep --check CMD WHEN`")
			}
			return a.saved(call(a, api.Create, in.Creation))
		})
	cmd.Long = `Runs the checks whenever the source branch has moved, at no token cost. When one
stays red, it finds the first bad commit and queues one sealed repair loop, which
waits for your approval.

` + whenHelp
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("WHEN is missing; use `" + cmd.UseLine() + "`")
		}
		return words(cmd, args)
	}
	flags.declare(cmd, checkFlags, timingFlags, commonFlags)
	return cmd
}

// saved says what a new scheduled loop will do, and when.
func (a *app) saved(made engine.Created, err error) error {
	if err != nil {
		return err
	}
	a.announce(made)
	defer a.mindServer(made.View)
	return a.print(made.View, func() { a.timetable(made.View) })
}

// timetable gives a loop's schedule in words, with its next three times.
func (a *app) timetable(v loop.View) {
	if v.Manual {
		a.out.prose("  ", "It runs only when you say `rondo run "+v.Slug+"`.")
		return
	}
	times := engine.Times{Words: v.ScheduleWords, TZ: v.TZ}
	if _, schedule, err := (loop.Spec{Schedule: v.Schedule, TZ: v.TZ}).Timed(time.Time{}); err == nil && !v.NextRun.IsZero() {
		times.Times = schedule.Upcoming(v.NextRun.Add(-time.Nanosecond), 3)
	}
	a.times("  ", times)
}

func (a *app) times(indent string, t engine.Times) {
	a.out.line(plain.of(indent+t.Words), dim.f(" (%s)", t.TZ))
	for _, at := range t.Times {
		a.out.line(plain.of(indent+"  "+loop.Moment(at, t.TZ)), dim.of("  "+ahead(at)))
	}
}

func ahead(at time.Time) string {
	if time.Until(at) < 0 {
		return ""
	}
	return "in " + loop.Roughly(time.Until(at))
}

// mindServer warns if a loop has a time to come, and no server is sure to be there for it.
func (a *app) mindServer(views ...loop.View) {
	for _, v := range views {
		if v.NextRun.IsZero() {
			continue
		}
		if status, err := call(a, api.ServerStatus, api.None{}); err == nil && !status.Foreground {
			a.err.prose("", "After a logout or a restart no server runs, and runs are missed. `rondo service install` keeps one up.")
		}
		return
	}
}
