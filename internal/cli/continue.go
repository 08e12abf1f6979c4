package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/fault"
)

func (a *app) continueRun() *cobra.Command {
	var c chat.Continuation
	cmd := a.command("continue [NAME]", "Continue a scheduled run as a chat, in a new worktree",
		"rondo continue nightly-review\nrondo continue nightly-review:12 --new", func(args []string) error {
			c.Ref, c.Env = a.ref(args[0]), a.env()
			opened, err := a.continued(c)
			if err != nil {
				return err
			}
			if !a.json {
				return a.converse(opened)
			}
			v, err := call(a, api.QuitChat, chat.Ref{ID: opened.Chat.ID})
			if err != nil {
				return err
			}
			v.Commands, v.Models = nil, nil
			return a.printJSON(v)
		})
	cmd.Long = runHelp
	cmd.Flags().BoolVar(&c.New, "new", false, "make a further chat although one continues this run already")
	cmd.Flags().BoolVar(&c.FromSource, "from-source", false, "start from the source branch if the run's files are gone")
	chatFlags(cmd, &c.Settings)
	return cmd
}

// continued asks the person whatever must be decided, until there is a chat.
func (a *app) continued(c chat.Continuation) (chat.Opened, error) {
	for {
		got, err := call(a, api.ContinueRun, c)
		switch {
		case err != nil:
		case got.Opened != nil:
			return *got.Opened, nil
		case got.Existing == nil:
			err, c.FromSource = a.confirm("--from-source", "%s", got.Gone), true
		default:
			err, c.New = a.confirm("--new",
				"A chat on the branch %s continues this run already (`rondo chat resume %s`). Make a new one instead of opening that?",
				got.Existing.Branch, got.Existing.ID), true
			if no, ok := errors.AsType[*fault.Error](err); ok && no.Fault == fault.KindRefused {
				return call(a, api.OpenChat, chat.Opening{ID: got.Existing.ID, Settings: c.Settings, Env: c.Env})
			}
		}
		if err != nil {
			return chat.Opened{}, err
		}
	}
}
