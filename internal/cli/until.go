package cli

import (
	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
)

func (a *app) until() *cobra.Command {
	cmd := a.goalCommand(spec.KindGoal, "until [GOAL]", "Run your agent until a goal is met and the tests pass",
		`rondo until "Add ISO week dates"
rondo until "Make the parser accept ISO week dates" --check "go test ./..." --hide testdata/holdout/
rondo until "Speed up the decoder" --check "go test ./..." --minimize ./bench.sh --target -30%
rondo until --tasks PLAN.md --jobs 4
rondo until -f goal.md --queue`)
	cmd.Long = `Starts a goal loop, which runs a fresh agent session in a private workspace, then
the checks, again and again until every check passes. The work is kept on the
branch rondo/NAME, and nothing in your checkout changes until you approve it.

With no --check, Rondo finds the project's test command, and no test that passed
before may fail, be skipped or disappear. When passing the checks cannot show
that the goal is met, a second, read-only agent session judges that.

At a terminal it then offers to show the diff, approve the work or send it back.
With no answer in 30 seconds it exits, and the loop stays in review.

Exit codes: 0 every check passes, 1 an error, 2 bad usage, 3 halted before the
goal was met, 4 waiting for you, 130 Ctrl+C.`
	return cmd
}

func (a *app) task() *cobra.Command {
	cmd := a.goalCommand(spec.KindPipeline, "task [GOAL]", "Plan, make and review a change that tests cannot check",
		`rondo task "Split the storage package by concern"`)
	cmd.Long = `The agent writes a plan, which you approve or send back. It then makes the change,
and a second, read-only session reviews it. This is a pipeline and not a goal
loop, so no test is run unless you give --check.`
	return cmd
}

func (a *app) goalCommand(kind spec.Kind, use, short, example string) *cobra.Command {
	var (
		flags                changes
		file                 string
		draft, queue, detach bool
	)
	cmd := a.command(use, short, example, func(args []string) error {
		s, err := readSpec(kind, file, flags)
		switch {
		case err != nil:
			return err
		case file == "" && len(args) == 0 && s.Tasks == "" && s.PR == nil:
			return fault.Invalid("", "GOAL is missing; say in quotes what you want done, or give a loop file with -f")
		case file != "" && len(args) > 0:
			return fault.Invalid("goal", "give it in quotes, or give a loop file with -f, but not both")
		case draft && queue:
			return fault.Invalid("", "give --draft to start the loop yourself later, or --queue to have it start by itself, but not both")
		case len(args) > 0:
			s.Text = args[0]
		}
		then := ops.ThenStart
		if draft {
			then = ops.ThenDraft
		} else if queue {
			then = ops.ThenQueue
		}
		made, err := call(a, api.Create, ops.Creation{Dir: a.folder(), Spec: s, Then: then, Env: a.env()})
		if err != nil {
			return flags.blameFile(err, file, s)
		}
		a.announce(made)
		return a.followUnless(draft || queue || detach, api.Moved{View: made.View})
	})
	flags.declare(cmd, creationFlags(kind.Varieties())...)
	cmd.Flags().StringVarP(&file, "file", "f", "", "read the goal and its settings from the loop `FILE`")
	cmd.Flags().BoolVar(&draft, "draft", false, "save the loop without starting it")
	cmd.Flags().BoolVar(&queue, "queue", false, "return at once, and start the loop when a slot is free")
	detachFlag(cmd, &detach)
	return cmd
}

// readSpec lays the flags over a loop file, or over the defaults if there is none.
func readSpec(kind spec.Kind, file string, flags changes) (s spec.Spec, err error) {
	s = spec.Defaults(kind)
	if file != "" {
		s, err = config.LoadLoop(file, kind)
	}
	if err == nil {
		err = flags.apply(&s, false)
	}
	return s, err
}
