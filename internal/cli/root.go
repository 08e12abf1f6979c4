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
		Long: `Rondo runs the coding agent that you already have in loops: until sealed checks
pass, on a schedule, or inside a chat.`,
		Example: `  rondo demo
  rondo until "Make the parser accept ISO week dates" --check "go test ./..."`,
		Version:       version.Current().Version,
		SilenceUsage:  true,
		SilenceErrors: true,
		// All that cobra refuses comes before this, and so is bad usage.
		PersistentPreRun: func(cmd *cobra.Command, _ []string) { a.running = cmd },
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
		a.run(), a.pause(), a.stop(), a.resume(), a.note(), a.edit(), a.memory(), a.dismiss(),
		a.recheck(), a.prepare(), a.continueRun(), a.startOver(), a.relocate(), a.rm(),
	)
	group("Sign off",
		a.tick(), a.untick(), a.accept(), a.reject(), a.approve(), a.sendBack(), a.skip(),
	)
	group("Set up",
		a.demo(), a.doctor(), a.agents(), a.testNotice(), a.serve(), a.server(), a.service(), a.prune(), a.version(),
	)
	group("Share a server",
		a.worker(), a.workers(), a.token(), a.project(),
	)
	group("For agents",
		a.check(), a.tool(), a.mcp(),
	)
	a.offerCompletion(root)
	return root
}
