package cli

import (
	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// going makes a command that sets a loop going and follows it until it rests.
func (a *app) going(use, short, example string, do func(args []string) (api.Moved, error)) *cobra.Command {
	var detach bool
	cmd := a.command(use, short, example, func(args []string) error {
		m, err := do(args)
		if err != nil {
			return err
		}
		// Switching a schedule on starts nothing to follow.
		return a.followUnless(detach || m.View.Kind == spec.KindScheduled, m)
	})
	detachFlag(cmd, &detach)
	return cmd
}

// steering makes a command that changes a loop and says where that leaves it.
func (a *app) steering(use, short, example string, do func(args []string) (api.Moved, error)) *cobra.Command {
	return a.command(use, short, example, func(args []string) error {
		m, err := do(args)
		if err != nil {
			return err
		}
		return a.print(m.View, func() { a.brief(m.View) })
	})
}

func (a *app) run() *cobra.Command {
	var queue, detach bool
	cmd := a.command("run [NAME]", "Start a draft or queued loop, or run a scheduled loop now",
		"rondo run iso-weeks\nrondo run iso-weeks --queue", func(args []string) error {
			op := api.Run
			if queue {
				op = api.Queue
			}
			m, err := call(a, op, a.lend(args[0]))
			if err != nil {
				return err
			}
			if m.Created != nil {
				a.announce(*m.Created)
			}
			return a.followUnless(detach || queue, m)
		})
	cmd.Flags().BoolVar(&queue, "queue", false, "start a draft when a slot is free, rather than now")
	detachFlag(cmd, &detach)
	return cmd
}

func (a *app) pause() *cobra.Command {
	var now bool
	cmd := a.steering("pause [NAME]", "Halt a loop after this step, or switch a schedule off",
		"rondo pause iso-weeks\nrondo pause iso-weeks --now", func(args []string) (api.Moved, error) {
			m, err := call(a, api.Pause, api.Pausing{Target: a.target(args[0]), Now: now})
			if now {
				return a.stopped(m, err)
			}
			if err == nil && m.View.Pausing {
				a.tell("It halts when the running step ends; `rondo stop %s` ends that now.", m.View.Slug)
			}
			return m, err
		})
	cmd.Flags().BoolVar(&now, "now", false, "end the running step too, and save its work")
	return cmd
}

func (a *app) stop() *cobra.Command {
	return a.steering("stop [NAME]", "Stop a loop now, and keep its work so far", "rondo stop iso-weeks",
		func(args []string) (api.Moved, error) {
			return a.stopped(call(a, api.Stop, a.target(args[0])))
		})
}

// stopped waits until a loop that was told to stop has done so.
func (a *app) stopped(m api.Moved, err error) (api.Moved, error) {
	if err == nil && m.View.TaskFile != "" {
		m.View, err = a.watchWhile(m.View, func(v loop.View) bool { return v.Pausing })
	}
	if err == nil && m.View.Step != nil {
		m.View, err = a.untilStepEnds(m.View)
	}
	if err == nil && m.View.Step != nil && m.View.Step.Kind == loop.StepRelease {
		m.View, err = a.untilStepEnds(m.View)
	}
	return m, err
}

func (a *app) resume() *cobra.Command {
	var (
		in         api.Resumption
		iterations string
	)
	cmd := a.going("resume [NAME]", "Continue a halted loop, or switch a schedule on",
		"rondo resume iso-weeks --note \"Weeks start on Monday\"\nrondo resume iso-weeks --max-iterations 20",
		func(args []string) (api.Moved, error) {
			in.Target = a.lend(args[0])
			if iterations != "" {
				n, err := spec.ParseCount[int](iterations)
				if err != nil {
					return api.Moved{}, fault.In("max-iterations", err)
				}
				in.MaxIterations = &n
			}
			return call(a, api.Resume, in)
		})
	cmd.Flags().StringVar(&in.Note, "note", "", "tell the next iteration `TEXT`, such as the answer to its question")
	cmd.Flags().StringVar(&iterations, "max-iterations", "", "allow `N` iterations in all")
	cmd.Flags().StringArrayVar(&in.Unlock, "unlock", nil, "accept edits to locked files that match `PATTERN` (repeatable)")
	return cmd
}

func (a *app) note() *cobra.Command {
	return a.command("note [NAME] TEXT", "Leave the agent a note for its next iteration",
		`rondo note iso-weeks "Leave the public API as it is"`, func(args []string) error {
			m, err := call(a, api.Note, api.Message{Target: a.target(args[0]), Text: args[1]})
			if err != nil {
				return err
			}
			return a.print(m.View, func() {
				if m.View.State == loop.Review {
					a.out.line(plain.f("Noted, but %s is in review: no iteration will read it until you run `rondo send-back %[1]s TEXT`.", m.View.Slug))
				} else {
					a.out.line(plain.of("The next iteration will read it."))
				}
			})
		})
}

func (a *app) startOver() *cobra.Command {
	return a.steering("start-over NAME", "Set a loop's work aside, and make it a draft again", "rondo start-over iso-weeks",
		func(args []string) (api.Moved, error) {
			return call(a, api.StartOver, a.target(args[0]))
		})
}
