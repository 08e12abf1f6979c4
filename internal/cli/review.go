package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

func (a *app) open() *cobra.Command {
	return a.command("open [NAME]", "Make a full checkout of a loop's branch, and print its path", `cd "$(rondo open iso-weeks)"`,
		func(args []string) error {
			c, err := call(a, api.Open, a.ref(args[0]))
			if err != nil {
				return err
			}
			if d, err := call(a, api.Show, a.ref(args[0])); err == nil && d.Kind != spec.KindScheduled {
				a.tell("Try the work, or mend a test, in this checkout. `rondo recheck %s` takes in your edits.", d.Slug)
			}
			if len(c.Conflicts) > 0 {
				a.warn("Your earlier edits clash with newer work in %s; mend the conflict markers first.", text.List(c.Conflicts))
			}
			return a.print(c, func() { a.out.line(plain.of(c.Path)) })
		})
}

func (a *app) recheck() *cobra.Command {
	return a.going("recheck [NAME]", "Add your edits from `rondo open`, and run the checks again", "rondo recheck iso-weeks",
		func(args []string) (api.Moved, error) {
			return call(a, api.Recheck, a.lend(args[0]))
		})
}

func (a *app) onCheck(use, short, example string, op api.Op[api.OnCheck, api.Moved]) *cobra.Command {
	return a.steering(use, short, example, func(args []string) (api.Moved, error) {
		id, err := strconv.Atoi(args[1])
		if err != nil {
			return api.Moved{}, fault.Invalid("check", "%q is not a check's number; `rondo show %s` lists them", args[1], args[0])
		}
		return call(a, op, api.OnCheck{Target: a.target(args[0]), Check: id})
	})
}

func (a *app) tick() *cobra.Command {
	return a.onCheck("tick [NAME] CHECK", "Confirm a check that only you can make (see --manual)", "rondo tick iso-weeks 2", api.Tick)
}

func (a *app) untick() *cobra.Command {
	return a.onCheck("untick [NAME] CHECK", "Take back the tick of a manual check", "rondo untick iso-weeks 2", api.Untick)
}

func (a *app) accept() *cobra.Command {
	return a.onCheck("accept [NAME] CHECK", "Accept a check that the agent proposed", "rondo accept iso-weeks 3", api.Accept)
}

func (a *app) reject() *cobra.Command {
	return a.onCheck("reject [NAME] CHECK", "Reject a check that the agent proposed", "rondo reject iso-weeks 3", api.Reject)
}

func (a *app) approve() *cobra.Command {
	var in api.Approval
	cmd := a.going("approve [NAME]", "Merge a loop's work, or open a pull request for it",
		"rondo approve\nrondo approve iso-weeks --land pr",
		func(args []string) (api.Moved, error) {
			in.Target = a.lend(args[0])
			if !in.AcceptTests && interactive() {
				if err := a.askAboutTests(&in); err != nil {
					return api.Moved{}, err
				}
			}
			return call(a, api.Approve, in)
		})
	cmd.Long = `Lands work that is in review, as one commit. By default that commit is merged
into the branch that the loop started from. --land push pushes it to that branch
on the remote instead, --land pr opens a pull request, and --land branch only
leaves the commit on the branch rondo/NAME.

` + runHelp + ` For a loop of rondo task that
waits with a plan, this approves the plan.`
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if in.Unverified && len(args) == 0 {
			return errors.New("NAME is missing; with --unverified, say which halted loop to land")
		}
		return words(cmd, args)
	}
	cmd.Flags().StringVar((*string)(&in.Land), "land", "",
		"the `WAY` to land the work: merge, push, pr or branch (default: merge, or the --land of a scheduled loop)")
	cmd.Flags().BoolVar(&in.NoSquash, "no-squash", false, "keep one commit for each iteration")
	cmd.Flags().StringVarP(&in.Message, "message", "m", "", "use `TEXT` as the commit message")
	cmd.Flags().BoolVar(&in.AcceptTests, "accept-tests", false, "accept the work's changes to the tests")
	cmd.Flags().BoolVar(&in.Unverified, "unverified", false, "land a halted loop's work as it is, marked as unverified")
	cmd.Flags().BoolVar(&in.Follow, "follow", false, "follow the pull request, and push fixes to it until it can be merged")
	cmd.Flags().StringArrayVar(&in.TrustBot, "trust-bot", nil, "with --follow, act on the comments of the bot `NAME` too")
	return cmd
}

const acceptTestsQuestion = "Accept these changes to the tests?"

// askAboutTests shows the test changes that wait for the person, if there are
// any, and adds their consent to the approval. It holds only for the commit shown.
func (a *app) askAboutTests(in *api.Approval) error {
	d, err := call(a, api.Show, in.Ref)
	if err == nil && d.RunLanding != nil && d.RunLanding.Reason == loop.ReasonTestsChanged && strings.Contains(in.Name, ":") {
		in.Name = d.RunLanding.ID
		d, err = call(a, api.Show, in.Ref)
	}
	if err != nil || d.State != loop.Review || d.Reason != loop.ReasonTestsChanged {
		return err
	}
	if !a.json {
		a.evidence(d.Evidence)
		a.lockedEdits(d.ID)
	}
	in.AcceptTests = true
	in.Seen = d.Subject
	return a.confirm("--accept-tests", acceptTestsQuestion)
}

func (a *app) sendBack() *cobra.Command {
	var in api.Rejection
	const example = `rondo send-back "Week 53 is still wrong"
rondo send-back iso-weeks "Week 53 is still wrong"`
	const short = "Tell the agent what to change in its work or plan"
	cmd := a.going("send-back [NAME] TEXT", short, example, func(args []string) (api.Moved, error) {
		in.Message = api.Message{Target: a.lend(args[0]), Text: args[1]}
		return call(a, api.SendBack, in)
	})
	cmd.Flags().BoolVar(&in.RestoreTests, "restore-tests", false, "refuse the work's changes to the tests, and put the originals back")
	cmd.Flags().StringVar(&in.Task, "task", "", "send back only the task `ID` of a task list")
	return cmd
}
