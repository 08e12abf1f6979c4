package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

// A shell has no place for an error while it completes, so a failed call offers nothing.

// completeWord offers what the usage line says comes next.
func (a *app) completeWord(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var offers []cobra.Completion
	if left := strings.Fields(cmd.Use)[1:]; len(args) < len(left) {
		switch strings.Trim(left[len(args)], "[]") {
		case "NAME":
			offers = a.loopNames()
		case "ID":
			offers = a.chatIDs(cmd.Name() == "unarchive")
		case "CHECK":
			offers = a.checkNumbers(args[0])
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) loopNames() (offers []cobra.Completion) {
	views, _ := call(a, api.List, ops.Filter{Dir: a.folder()})
	for _, v := range views {
		offers = append(offers, cobra.CompletionWithDesc(v.Slug, string(v.State)))
	}
	return offers
}

func (a *app) chatIDs(archived bool) (offers []cobra.Completion) {
	chats, _ := call(a, api.ListChats, chat.Filter{Dir: a.folder(), Archived: archived})
	for _, c := range chats {
		offers = append(offers, described(c.ID, c.Title))
	}
	return offers
}

func (a *app) checkNumbers(name string) (offers []cobra.Completion) {
	d, _ := call(a, api.Show, a.ref(name))
	for _, c := range d.Checks {
		offers = append(offers, described(strconv.Itoa(c.ID), c.About))
	}
	return offers
}

// described keeps an agent's words to one line of plain text, since a shell reads each line as an offer.
func described(offer, about string) cobra.Completion {
	return cobra.CompletionWithDesc(offer, strings.Join(strings.Fields(transcript.Safe(about)), " "))
}

func (a *app) agentNames() []cobra.Completion {
	settings, _ := call(a, api.ShowSettings, api.None{})
	return settings.Agents
}

func oneOf[T ~string](values ...T) func() []cobra.Completion {
	return func() (offers []cobra.Completion) {
		for _, value := range values {
			offers = append(offers, string(value))
		}
		return offers
	}
}

// offerCompletion adds the command that prints each shell's script.
func (a *app) offerCompletion(root *cobra.Command) {
	a.completeFlags(root)
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Short, completion.Example = "Print a script that sets up Tab completion in your shell",
			"  source <(rondo completion bash)"
	}
}

// completeFlags gives each flag that has few values the same offers in every command.
func (a *app) completeFlags(cmd *cobra.Command) {
	for flag, offers := range map[string]func() []cobra.Completion{
		"agent": a.agentNames, "judge-agent": a.agentNames, "prepare-agent": a.agentNames, "fallback": a.agentNames,
		"run": a.loopNames, "template": config.TemplateNames, "land": oneOf(loop.Ways()...),
		"permission": oneOf(spec.ReadOnly, spec.Edits, spec.Full),
		"kind":       oneOf(spec.KindGoal, spec.KindPipeline, spec.KindScheduled),
	} {
		if cmd.Flags().Lookup(flag) != nil {
			// It fails only for a flag that is missing, or given twice.
			_ = cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
				return offers(), cobra.ShellCompDirectiveNoFileComp
			})
		}
	}
	for _, sub := range cmd.Commands() {
		a.completeFlags(sub)
	}
}
