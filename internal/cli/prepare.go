package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
)

func (a *app) prepare() *cobra.Command {
	var auto, detach bool
	cmd := a.command("prepare [NAME]", "Work out a draft's tests and checks with an agent",
		"rondo until \"Support ISO week dates\" --draft --name iso-weeks\nrondo prepare iso-weeks\nrondo prepare iso-weeks --auto",
		func(args []string) error {
			prepare := a.prepareTogether
			if auto || detach {
				prepare = func(name string) error { return a.prepareAlone(name, detach) }
			}
			err := prepare(args[0])
			if errors.Is(err, exitCode(loop.ExitWaiting)) {
				return nil // A prepared loop waits for the person, and that is success here.
			}
			return err
		})
	cmd.Flags().BoolVar(&auto, "auto", false, "let the agent decide alone what done means")
	detachFlag(cmd, &detach)
	return cmd
}

func (a *app) prepareAlone(name string, detach bool) error {
	m, err := call(a, api.Prepare, a.lend(name))
	if err != nil {
		return err
	}
	return a.followUnless(detach, m)
}

// prepareTogether holds the chat, and then follows the baseline if the person ended it.
func (a *app) prepareTogether(name string) error {
	if a.json {
		return fault.Invalid("json", "a conversation is not one JSON value; add --auto to let the agent decide alone")
	}
	before, err := call(a, api.Show, a.ref(name))
	if err != nil {
		return err
	}
	chatErr := a.openChat(chat.Opening{Prepare: before.ID})
	if _, over := errors.AsType[exitCode](chatErr); chatErr != nil && !over || a.ctx.Err() != nil {
		return chatErr
	}
	d, err := call(a, api.Show, a.ref(before.ID))
	if err != nil {
		return err
	}
	if d.Reason == loop.ReasonPreparing && d.Step == nil {
		a.tell("%s", d.Detail)
		return chatErr
	}
	return a.followUnless(false, api.Moved{View: d.View, After: before.LastLine})
}
