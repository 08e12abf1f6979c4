package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/fault"
)

// command makes a command whose usage line declares its arguments.
func (a *app) command(use, short, example string, run func(args []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: "  " + strings.ReplaceAll(example, "\n", "\n  "), Args: words,
		ValidArgsFunction: a.completeWord,
		RunE: func(cmd *cobra.Command, args []string) error {
			args, err := a.withLoop(cmd, args)
			if err != nil {
				return err
			}
			return run(args)
		},
	}
}

// family makes a command that only holds others.
func family(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: words}
	var examples []string
	for _, sub := range commands {
		examples = append(examples, strings.SplitN(sub.Example, "\n", 2)[0])
		cmd.AddCommand(sub)
	}
	cmd.Example = strings.Join(examples, "\n")
	cmd.RunE = func(*cobra.Command, []string) error {
		return fault.Invalid("", "`%s` needs a command", cmd.CommandPath()).Among(subcommands(cmd)...)
	}
	return cmd
}

// words checks a command's arguments against its usage line, in which an
// optional one is in brackets.
func words(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	switch required := requiredWords(cmd); {
	case len(args) < len(required):
		return fmt.Errorf("%s is missing; use `%s`", required[len(args)], cmd.UseLine())
	case len(args) > len(names) && cmd.HasSubCommands():
		return unknownCommand(cmd, args[0])
	case len(args) > len(names):
		return fmt.Errorf("%q is one word too many; put text in quotes, and use `%s`", args[len(names)], cmd.UseLine())
	}
	return nil
}

func requiredWords(cmd *cobra.Command) []string {
	return slices.DeleteFunc(strings.Fields(cmd.Use)[1:], func(word string) bool { return word[0] == '[' })
}

func unknownCommand(cmd *cobra.Command, word string) error {
	return fault.Invalid("", "`%s` has no command %q", cmd.CommandPath(), word).Among(subcommands(cmd)...)
}

func subcommands(cmd *cobra.Command) (names []string) {
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return names
}
