// Package cli is the command line. Each command parses its words, calls one
// operation and renders the answer; the rules and their errors are elsewhere.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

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
	return a.exit(root.Execute())
}

// Root returns the command tree, for generating the reference and man pages.
func Root() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "rondo",
		Short: "Run your coding agent in loops, and walk away",
		Long: `Rondo runs the coding agent that you already have in loops: until a goal is met
and your tests pass, on a schedule, or inside a chat. With no command, it shows
what is running and what needs you in this project.`,
		Example: `  rondo demo
  rondo until "Add ISO week dates"`,
		Version:       version.Current().Version,
		SilenceUsage:  true,
		SilenceErrors: true,
		// All that cobra refuses comes before this, and so is bad usage.
		PersistentPreRun: func(cmd *cobra.Command, _ []string) { a.running = cmd },
		RunE:             func(cmd *cobra.Command, _ []string) error { return a.statusOrHelp(cmd) },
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
	group("Start a loop",
		everyday(a.until()), everyday(a.schedule()), everyday(a.chat()), a.task(), a.keep(), a.apply(),
	)
	group("See what is happening",
		everyday(a.status()), everyday(a.show()), everyday(a.logs()), everyday(a.diff()), everyday(a.web()),
		a.ls(), a.inbox(), a.runs(), a.next(), a.open(), a.wait(),
	)
	group("Review the work",
		everyday(a.approve()), everyday(a.sendBack()), a.tick(), a.untick(), a.accept(), a.reject(), a.skip(),
	)
	group("Steer a loop",
		everyday(a.stop()), everyday(a.resume()), a.run(), a.pause(), a.note(), a.edit(), a.memory(), a.dismiss(),
		a.recheck(), a.prepare(), a.continueRun(), a.startOver(), a.relocate(), a.rm(),
	)
	group("Set up",
		everyday(a.demo()), everyday(a.doctor()), a.agents(), a.testNotice(), a.serve(), a.server(), a.service(), a.prune(), a.version(),
	)
	group("Share a server",
		a.worker(), a.workers(), a.token(), a.project(),
	)
	group("For agents",
		a.check(), a.tool(), a.mcp(),
	)
	a.offerCompletion(root)
	a.offerHelp(root)
	return root
}
