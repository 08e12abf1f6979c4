package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rondo/rondo/internal/spec"
)

// The keys of annotations: a flag's group, and the mark of an everyday command.
const groupKey, everydayKey = "group", "everyday"

// everyday puts a command in the short help.
func everyday(cmd *cobra.Command) *cobra.Command {
	cmd.Annotations = map[string]string{everydayKey: "yes"}
	return cmd
}

// offerHelp replaces cobra's help, which lists every command and has no groups of flags.
func (a *app) offerHelp(root *cobra.Command) {
	all := &cobra.Command{Use: "all", Short: "List every command"}
	root.AddCommand(all)
	root.InitDefaultHelpCmd() // Now, so that the tree is whole for those who only read it.
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
	root.SetUsageFunc((*cobra.Command).Help)
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		width := min(a.out.width(), 110)
		if cmd == root || cmd == all {
			a.out.raw(rootHelp(root, cmd == all, width))
		} else {
			a.out.raw(commandHelp(cmd, width))
		}
	})
}

func rootHelp(root *cobra.Command, all bool, width int) string {
	parts := []string{root.Long, titled("Examples", root.Example)}
	for _, group := range append(root.Groups(), &cobra.Group{}) {
		parts = append(parts, titled(cmp.Or(group.ID, "More"), commandList(root, func(cmd *cobra.Command) bool {
			return cmd.GroupID == group.ID && (all || cmd.Annotations[everydayKey] != "")
		})))
	}
	if !all {
		return paragraphs(append(parts, "`rondo help all` lists every command, and `rondo COMMAND --help` explains one."))
	}
	root.InitDefaultVersionFlag()
	return paragraphs(append(parts, titled("Flags", root.LocalFlags().FlagUsagesWrapped(width)), NameHelp,
		"`rondo COMMAND --help` explains a command."))
}

func commandHelp(cmd *cobra.Command, width int) string {
	parts := []string{
		cmd.Short + ".", cmd.Long, titled("Usage", "  "+cmd.UseLine()), titled("Examples", cmd.Example),
		titled("Commands", commandList(cmd, func(*cobra.Command) bool { return true })),
		FlagHelp(cmd, width), titled("For every command", cmd.InheritedFlags().FlagUsagesWrapped(width)),
	}
	if picksLoop(cmd) {
		parts = append(parts, NameHelp)
	}
	return paragraphs(parts)
}

func commandList(parent *cobra.Command, listed func(*cobra.Command) bool) string {
	var b strings.Builder
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() && listed(cmd) {
			fmt.Fprintf(&b, "  %-11s %s\n", cmd.Name(), cmd.Short)
		}
	}
	return b.String()
}

// FlagHelp lists a command's own flags in their groups. One that sets no setting counts as common.
func FlagHelp(cmd *cobra.Command, width int) string {
	sets := map[spec.Group]*pflag.FlagSet{}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Name == "help" {
			return
		}
		group := cmp.Or(spec.Group(strings.Join(f.Annotations[groupKey], "")), spec.GroupCommon)
		if sets[group] == nil {
			sets[group] = &pflag.FlagSet{}
		}
		sets[group].AddFlag(f)
	})
	var parts []string
	for _, group := range spec.Groups() {
		if set := sets[group]; set != nil {
			title := string(group)
			if len(sets) == 1 {
				title = "Flags"
			}
			parts = append(parts, titled(title, set.FlagUsagesWrapped(width)))
		}
	}
	return paragraphs(parts)
}

// titled returns nothing for an empty body.
func titled(title, body string) string { return when(body != "", title+":\n"+body) }

func paragraphs(parts []string) string {
	for i, part := range parts {
		parts[i] = strings.TrimRight(part, "\n")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}
