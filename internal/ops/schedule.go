package ops

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/destination"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// completeSchedule completes and tries a new scheduled loop, and returns its first event.
func (o *Ops) completeSchedule(ctx context.Context, p project.Project, l *loop.Loop, made *Created) (_ loop.Event, err error) {
	if l.Spec.TZ == "" {
		l.Spec.TZ, err = config.MachineZone()
		if err != nil {
			return nil, err
		}
	}
	if l.Spec.From == "" {
		l.Spec.From, err = p.MainBranch(ctx)
		if err != nil {
			return nil, err
		}
	}
	_, schedule, err := l.Spec.Timed(time.Now())
	if err != nil {
		return nil, err
	}
	made.Remarks = append(made.Remarks, text.Filled(whatWasChosen(schedule))...)
	source, err := p.Resolve(ctx, l.Spec.From)
	if err != nil {
		return nil, err
	}
	l.Spec.From, made.From = source.Name, "from "+source.Name
	if l.Spec.Guards() {
		l.Scheduled.Guard.Good = source.Commit
	}
	warnings, err := o.tryRunNeeds(ctx, *l, spec.Spec{}, p.Env)
	made.Warnings = append(made.Warnings, warnings...)
	return loop.Edit{Spec: l.Spec}, err
}

// tryRunNeeds tries what a loop's runs will need, in the environment that they will
// have, as far as it differs from the old settings. What is wrong with the
// settings is an error; what can be mended before the first run is a warning.
func (o *Ops) tryRunNeeds(ctx context.Context, l loop.Loop, old spec.Spec, callerEnv []string) (warnings []string, err error) {
	spec := l.Spec
	p, err := o.machine.Project(ctx, l, nil)
	if err != nil {
		return nil, err
	}
	if !loop.Remote(spec.Pool) {
		warnings = o.missingForRuns(l, p.Env, callerEnv)
	}
	warn := func(format string, args ...any) {
		warnings = append(warnings, secret.New(p.Env).Mask(fmt.Sprintf(format, args...)))
	}
	if spec.Destination != old.Destination && spec.Destination != "" {
		providers, _ := o.machine.Providers(l)
		if err := providers.Check(ctx, spec.Destination); err != nil {
			return nil, err
		}
	}
	if spec.Profile != old.Profile && !loop.Remote(spec.Pool) {
		switch problem := o.probeLoop(ctx, l, p.Env); {
		case problem == nil:
		case problem.Field != "":
			// The error puts the field's name first, so the cause need not repeat it.
			cause := strings.TrimPrefix(problem.Cause, problem.Field+" ")
			return nil, fault.Invalid(problem.Field, "%s", cause)
		default:
			warn("Its runs would fail: %s (%s). %s.", problem.Cause, problem.Fix, notThisShell)
		}
	}
	if spec.Land != old.Land && spec.Land != "" {
		problems, err := tryLanding(ctx, p, spec)
		if err != nil {
			return nil, err
		}
		for _, problem := range problems {
			warn("%s", problem)
		}
	}
	if spec.From != old.From {
		tip, err := p.Fetch(ctx, spec.From)
		if err != nil {
			return nil, err
		}
		if tip.Stale != "" {
			warn("Its runs cannot fetch. %s", tip.Stale)
		}
	}
	return warnings, nil
}

// TimesQuery asks when a schedule is due.
type TimesQuery struct {
	Schedule string `json:"schedule"`
	// TZ is by default the machine's zone, After now, and Count three.
	TZ    string    `json:"tz,omitempty"`
	After time.Time `json:"after,omitzero"`
	Count int       `json:"count,omitempty"`
}

// Times is a schedule in words, with its next times.
type Times struct {
	Words string      `json:"words"`
	TZ    string      `json:"tz"`
	Times []time.Time `json:"times"`
	// Chosen is a sentence on the day or time that was chosen, if the schedule left one open.
	Chosen string `json:"chosen,omitempty"`
}

func whatWasChosen(s calendar.Schedule) string {
	return when(s.Chosen() != "", "The schedule does not say exactly when, so Rondo chose "+s.Chosen()+".")
}

const maxTimes = 10_000

// NextTimes previews a schedule, by the very function that fires it.
func NextTimes(q TimesQuery) (_ Times, err error) {
	if q.Count < 0 || q.Count > maxTimes {
		return Times{}, fault.Invalid("count", "must be from 1 to %d", maxTimes)
	}
	if q.TZ == "" {
		q.TZ, err = config.MachineZone()
		if err != nil {
			return Times{}, err
		}
	}
	if q.After.IsZero() {
		q.After = time.Now()
	}
	spec, schedule, err := spec.Spec{Schedule: q.Schedule, TZ: q.TZ}.Timed(q.After)
	times := schedule.Upcoming(q.After, cmp.Or(q.Count, 3))
	return Times{Words: schedule.Words(), TZ: spec.TZ, Times: times, Chosen: whatWasChosen(schedule)}, err
}

// Choices is what the settings of a scheduled loop can name.
type Choices struct {
	// Branches has the local ones first.
	Branches   []string `json:"branches"`
	MainBranch string   `json:"main_branch"`
	TZ         string   `json:"tz"`
	// Providers make or list destinations.
	Providers []string `json:"providers"`
}

// Choices returns the choices and the defaults in a project.
func (o *Ops) Choices(ctx context.Context, dir string) (c Choices, err error) {
	p, err := project.Find(ctx, dir)
	if err != nil {
		return c, err
	}
	providers, _ := o.machine.Providers(loop.Loop{})
	c.Providers = providers.Names()
	c.TZ, _ = config.MachineZone()
	c.MainBranch, _ = p.MainBranch(ctx)
	c.Branches, err = p.Branches(ctx)
	return c, err
}

// Destinations lists those that a provider has.
func (o *Ops) Destinations(ctx context.Context, provider string) ([]destination.Destination, error) {
	providers, err := o.machine.Providers(loop.Loop{})
	if err != nil {
		return nil, err
	}
	return providers.List(ctx, provider)
}
