package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

func (a *app) ls() *cobra.Command {
	var (
		kind string
		all  bool
	)
	cmd := a.command("ls", "List the project's loops", "rondo ls\nrondo ls --all --kind pipeline", func([]string) error {
		filter := ops.Filter{Kind: spec.Kind(strings.ToLower(kind))}
		if !all {
			filter.Dir = a.folder()
		}
		views, err := call(a, api.List, filter)
		if err != nil {
			return err
		}
		defer a.mindServer(views...)
		return a.print(views, func() { a.loopTable(views, all) })
	})
	cmd.Aliases = []string{"list"}
	cmd.Flags().StringVar(&kind, "kind", "", "only loops of one `KIND`: goal, pipeline or scheduled")
	cmd.Flags().BoolVarP(&all, "all", "a", false, "the loops of every project")
	return cmd
}

func (a *app) loopTable(views []loop.View, withProject bool) {
	if len(views) == 0 {
		a.tell(noLoops)
		return
	}
	header := []string{"NAME", "KIND", "STATE", "PROGRESS", "SINCE", "SPENT"}
	if withProject {
		header = append(header, "PROJECT")
	}
	rows := make([][]span, len(views))
	for i, v := range views {
		rows[i] = []span{bold.of(v.Slug), plain.of(string(v.Kind)), stateSpan(v), plain.of(progress(v)), dim.of(age(v.Since)),
			dim.of(v.Spent().Words())}
		if withProject {
			rows[i] = append(rows[i], dim.of(filepath.Base(v.Project)))
		}
	}
	a.out.table(header, rows)
}

func progress(v loop.View) string {
	if v.Kind == spec.KindScheduled {
		return runProgress(v)
	}
	if len(v.Tasks) > 0 {
		return view.TaskCount(v)
	}
	passed := 0
	for _, c := range v.Checks {
		if c.Status == loop.Passed {
			passed++
		}
	}
	return text.Facts(fmt.Sprintf("iteration %d/%d", v.Iteration, v.MaxIterations),
		when(len(v.Checks) > 0, fmt.Sprintf("%d/%d checks", passed, len(v.Checks))))
}

// runProgress is a scheduled loop's cell in a table: its last run, and its next.
func runProgress(v loop.View) string {
	var last, next string
	if v.LastRun != nil {
		last = v.LastRun.Standing()
	}
	if v.Manual {
		next = "manual"
	} else if at := view.NextStart(v); !at.IsZero() {
		next = "next in " + text.Roughly(time.Until(at))
	}
	return text.Facts(last, next)
}
