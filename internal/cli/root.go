// Package cli is the command line. Each command parses its words, calls one
// operation and renders the answer; the rules and their errors are elsewhere.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/version"
)

// Main runs one command and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl+C ends the command at once, whatever it is tidying up.
	context.AfterFunc(ctx, stop)

	a := &app{ctx: ctx, out: newScreen(os.Stdout), err: newScreen(os.Stderr)}
	root := a.root()
	root.SetArgs(args)
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Short, completion.Example = "Print a script that completes commands and loop names in your shell", "  source <(rondo completion bash)"
	}
	return a.exit(root.Execute())
}

// Root returns the command tree, for generating the reference and man pages.
func Root() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "rondo",
		Short: "Run your coding agent in loops, and walk away",
		Long: `Rondo runs the coding agent that you already have in loops: until sealed checks
pass, on a schedule, or inside a chat.`,
		Example: `  rondo demo
  rondo until "Make the parser accept ISO week dates" --check "go test ./..."`,
		Version:       version.Current().Version,
		SilenceUsage:  true,
		SilenceErrors: true,
		// All that cobra refuses comes before this, and so is bad usage.
		PersistentPreRun: func(*cobra.Command, []string) { a.parsed = true },
	}
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "act on the project that holds `DIR`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON value on stdout")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	cobra.EnableCommandSorting = false
	group("Make a loop",
		a.until(), a.task(), a.schedule(), a.keep(), a.apply(), a.chat(),
	)
	group("Look",
		a.web(), a.ls(), a.inbox(), a.show(), a.runs(), a.next(), a.logs(), a.diff(), a.open(), a.wait(),
	)
	group("Steer",
		a.run(), a.pause(), a.stop(), a.resume(), a.note(), a.edit(), a.memory(), a.dismiss(), a.recheck(), a.prepare(), a.continueRun(), a.startOver(), a.rm(),
	)
	group("Sign off",
		a.tick(), a.untick(), a.accept(), a.reject(), a.approve(), a.sendBack(),
	)
	group("Set up",
		a.demo(), a.doctor(), a.agents(), a.serve(), a.server(), a.service(), a.prune(), a.version(),
	)
	group("Share a server",
		a.worker(), a.workers(), a.token(), a.project(),
	)
	group("For agents",
		a.tool(), a.mcp(),
	)
	a.completeFlags(root)
	return root
}

// exitCode ends a command that has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return "exit " + strconv.Itoa(int(c)) }

const exitInterrupted = 130

// exit is the one place where errors become messages and exit codes.
func (a *app) exit(err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if a.ctx.Err() != nil {
		return exitInterrupted
	}
	refusal, ok := errors.AsType[*loop.Error](err)
	if !ok {
		refusal = &loop.Error{Cause: err.Error()}
	}
	fmt.Fprintln(os.Stderr, "rondo:", strings.TrimSpace(transcript.Safe(err.Error())))
	if a.json && !a.printed {
		_ = a.printJSON(map[string]*loop.Error{"error": refusal})
	}
	switch {
	case !a.parsed, refusal.Fault == loop.FaultInvalid, refusal.Fault == loop.FaultNotFound:
		return loop.ExitUsage
	case refusal.Fault == loop.FaultWaiting:
		return loop.ExitWaiting
	}
	return loop.ExitError
}

// words checks a command's arguments against its usage line, in which an
// optional one is in brackets.
func words(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	switch required := len(names) - strings.Count(cmd.Use, "["); {
	case len(args) < required:
		return fmt.Errorf("%s is missing; use `%s`", names[len(args)], cmd.UseLine())
	case len(args) > len(names) && cmd.HasSubCommands():
		return unknownCommand(cmd, args[0])
	case len(args) > len(names):
		return fmt.Errorf("%q is one word too many; put text in quotes, and use `%s`", args[len(names)], cmd.UseLine())
	}
	return nil
}

func unknownCommand(cmd *cobra.Command, word string) error {
	return loop.Invalid("", "`%s` has no command %q", cmd.CommandPath(), word).Among(subcommands(cmd)...)
}

func subcommands(cmd *cobra.Command) (names []string) {
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return names
}

// command makes a command whose usage line declares its arguments.
func (a *app) command(use, short, example string, run func(args []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: "  " + strings.ReplaceAll(example, "\n", "\n  "), Args: words,
		ValidArgsFunction: a.completeWord,
		RunE:              func(_ *cobra.Command, args []string) error { return run(args) },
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
		return loop.Invalid("", "`%s` needs a command", cmd.CommandPath()).Among(subcommands(cmd)...)
	}
	return cmd
}
