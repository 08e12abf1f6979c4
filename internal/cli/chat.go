package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

func (a *app) chat() *cobra.Command {
	var o chat.Opening
	cmd := a.command("chat", "Talk with your agent, and repeat a prompt with /loop",
		"rondo chat\nrondo chat --agent codex --permission edits\necho 'What changed this week?' | rondo chat",
		func([]string) error { return a.openChat(o) })
	chatFlags(cmd, &o.Settings)
	cmd.Flags().StringVar(&o.Run, "run", "", "follow up on the run `NAME[:N]`, in its loop's workspace")

	resume := a.command("resume [ID]", "Go on with a chat, by default the latest", "rondo chat resume\nrondo chat resume k3x",
		func(args []string) error {
			if len(args) > 0 {
				o.ID = args[0]
				return a.openChat(o)
			}
			chats, err := call(a, api.ListChats, chat.Filter{Dir: a.folder()})
			if err != nil {
				return err
			}
			if len(chats) == 0 {
				return fault.NotFound("this project has no chat yet; start one with `rondo chat`")
			}
			o.ID = chats[0].ID
			return a.openChat(o)
		})
	chatFlags(resume, &o.Settings)

	remove := a.onChat("delete", "Delete a chat and its transcript", "Deleted", api.DeleteChat)
	remove.Aliases = []string{"rm"}
	cmd.AddCommand(a.listChats(), resume,
		a.onChat("archive", "Close a chat and put it away", "Archived", api.ArchiveChat),
		a.onChat("unarchive", "Bring an archived chat back", "Brought back", api.UnarchiveChat),
		remove)
	return cmd
}

func chatFlags(cmd *cobra.Command, s *chat.Settings) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.Agent, "agent", "", flagFor("agent").usage)
	flags.StringVar(&s.Model, "model", "", flagFor("model").usage)
	flags.StringVar(&s.Effort, "effort", "", flagFor("effort").usage)
	flags.Func("permission", "the `PERMISSION`: ask (the default), read-only, edits or full", func(value string) error {
		s.Permission = spec.Permission(strings.ToLower(value))
		return nil
	})
	flags.BoolVar(&s.Plan, "plan", false, "start in plan mode")
	flags.Func("writable", "share `DIR` with the agent (repeatable)", func(value string) error {
		dir, err := filepath.Abs(value)
		s.Writable = append(s.Writable, dir)
		return err
	})
	flags.Func("with", flagFor("with").usage, func(value string) error {
		s.With = append(s.With, nameOrAbsolute(value))
		return nil
	})
}

func (a *app) openChat(o chat.Opening) error {
	if a.json {
		return fault.Invalid("json", "a conversation is not one JSON value; leave it out")
	}
	o.Dir, o.Env = a.folder(), a.env()
	opened, err := call(a, api.OpenChat, o)
	if err != nil {
		return err
	}
	return a.converse(opened)
}

// converse holds an open chat until the person leaves it.
func (a *app) converse(opened chat.Opened) error {
	if interactive() && a.out.terminal {
		return a.fullScreen(opened)
	}
	a.warnOf(opened.Warnings)
	return a.lines(opened)
}

// attach keeps a chat open until detach. The server sees the call end even if
// the process is killed. Ctrl+C does not end the context, which is for tidying up.
func (a *app) attach(ref chat.Ref) (attached context.Context, detach func()) {
	attached, detach = context.WithCancel(context.WithoutCancel(a.ctx))
	go func() { _, _ = api.AttachChat.Call(attached, a.client, ref) }()
	return attached, detach
}

func serverGone(ref chat.Ref) error {
	return fmt.Errorf("the server has stopped, and any loop with it; go on with `rondo chat resume %s`", ref.ID)
}

func (a *app) listChats() *cobra.Command {
	var archived bool
	cmd := a.command("list", "List this project's chats", "rondo chat list\nrondo chat list --archived", func([]string) error {
		chats, err := call(a, api.ListChats, chat.Filter{Dir: a.folder(), Archived: archived})
		if err != nil {
			return err
		}
		return a.print(chats, func() {
			if len(chats) == 0 {
				a.tell("No chats. Start one with `rondo chat`.")
				return
			}
			var rows [][]span
			for _, c := range chats {
				rows = append(rows, []span{
					bold.of(c.ID), plain.of(c.Updated.Local().Format("Jan 2 15:04")), plain.of(text.Clip(c.Agent, 16)),
					plain.of(text.Clip(c.Standing(time.Now()), 48)), plain.of(c.Title),
				})
			}
			a.out.table([]string{"ID", "USED", "AGENT", "STATE", "TITLE"}, rows)
		})
	})
	cmd.Aliases = []string{"ls"}
	cmd.Flags().BoolVar(&archived, "archived", false, "list the archived ones instead")
	return cmd
}

func (a *app) onChat(verb, short, done string, op api.Op[chat.Ref, chat.View]) *cobra.Command {
	return a.command(verb+" ID", short, "rondo chat "+verb+" k3x", func(args []string) error {
		c, err := call(a, op, chat.Ref{ID: args[0]})
		if err != nil {
			return err
		}
		return a.print(c, func() { a.tell("%s %s.", done, c.ID) })
	})
}
