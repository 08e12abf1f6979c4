package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/loop"
)

func (a *app) ls() *cobra.Command {
	var (
		kind string
		all  bool
	)
	cmd := a.command("ls", "List the project's loops", "rondo ls\nrondo ls --all --kind pipeline", func([]string) error {
		filter := engine.Filter{Kind: loop.Kind(strings.ToLower(kind))}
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
	cmd.Aliases, cmd.SuggestFor = []string{"list"}, []string{"status"}
	cmd.Flags().StringVar(&kind, "kind", "", "only loops of one `KIND`: goal, pipeline or scheduled")
	cmd.Flags().BoolVarP(&all, "all", "a", false, "the loops of every project")
	return cmd
}

func (a *app) loopTable(views []loop.View, withProject bool) {
	if len(views) == 0 {
		a.tell("No loops yet. Start one with `rondo until GOAL --check CMD`, or `rondo schedule WHEN INSTRUCTIONS`.")
		return
	}
	header := []string{"NAME", "KIND", "STATE", "PROGRESS", "SINCE", "SPENT"}
	if withProject {
		header = append(header, "PROJECT")
	}
	rows := make([][]span, len(views))
	for i, v := range views {
		rows[i] = []span{bold.of(v.Slug), plain.of(string(v.Kind)), stateSpan(v), plain.of(progress(v)), dim.of(age(v.Since)), dim.of(spent(v.Tokens, v.CostUSD))}
		if withProject {
			rows[i] = append(rows[i], dim.of(filepath.Base(v.Project)))
		}
	}
	a.out.table(header, rows)
}

func progress(v loop.View) string {
	if v.Kind == loop.KindScheduled {
		return runProgress(v)
	}
	text := fmt.Sprintf("%d/%d ", v.Iteration, v.MaxIterations)
	for _, mark := range segments(v.Checks) {
		text += mark.text
	}
	return text
}

func (a *app) inbox() *cobra.Command {
	return a.command("inbox", "List what needs you, in every project", "rondo inbox", func([]string) error {
		views, err := call(a, api.List, engine.Filter{NeedsPerson: true})
		if err != nil {
			return err
		}
		return a.print(views, func() {
			if len(views) == 0 {
				a.tell("Nothing needs you.")
			}
			for i, v := range views {
				if i > 0 {
					a.out.line()
				}
				if v.Alert != nil {
					a.out.line(bold.of(v.Slug), yellow.f("  %s", v.Alert.Kind), dim.f("  %s ago · %s", age(v.Alert.At), v.Project))
					a.out.prose("  ", fmt.Sprintf("%s\nSee `rondo show %s:%d`, then `rondo dismiss %[2]s`.", v.Alert.Text, v.Slug, v.Alert.Run))
					continue
				}
				a.out.line(bold.of(v.Slug), plain.of("  "), stateSpan(v), dim.f("  %s ago · %s", age(v.Since), v.Project))
				a.out.prose("  ", strings.Join(nonEmpty(v.Question, v.Detail), "\n"))
			}
		})
	})
}

func (a *app) show() *cobra.Command {
	var asFile, asMarkdown bool
	cmd := a.command("show NAME", "Show where a loop stands, or one run as NAME:N", "rondo show iso-weeks\nrondo show iso-weeks --file > goal.md", func(args []string) error {
		d, err := call(a, api.Show, a.ref(args[0]))
		if err != nil {
			return err
		}
		return a.print(d, func() {
			switch {
			case asFile:
				a.out.raw(config.FormatLoop(d.Spec))
			case asMarkdown:
				a.out.raw(markdownSummary(d))
			case d.Kind == loop.KindScheduled:
				a.showSchedule(d)
			default:
				a.showGoal(d)
			}
		})
	})
	cmd.Flags().BoolVar(&asFile, "file", false, "print the loop as a loop file")
	cmd.Flags().BoolVar(&asMarkdown, "markdown", false, "print a Markdown summary, as for the page of a CI job")
	return cmd
}

func (a *app) showGoal(d engine.Detail) {
	a.card(d)
	a.section("Goal", d.Spec.Text)
	if d.Reason != loop.ReasonPlanApproval {
		a.section("Plan", d.Plan)
	}
	for _, f := range d.Failures {
		a.section(fmt.Sprintf("%s (%s)", f.Run, f.Cause), f.Extract)
	}
	a.section("Digest", d.Digest)
	a.out.line()
	var rows facts
	fact := rows.add
	fact("Name", d.Name)
	fact("Agent", joinFacts(d.Agent, d.Model, d.Effort, string(d.Permission)))
	if d.Step != nil {
		fact("Now", joinFacts(position(d.View), d.Step.Purpose.Doing(), age(d.Step.StartedAt)))
	}
	if d.Commit != "" {
		fact("Branch", fmt.Sprintf("%s at %.10s, from %s", d.Branch, d.Commit, d.Spec.From))
	}
	fact("Hidden", strings.Join(d.Hidden, " "))
	fact("Setup", strings.Join(d.Spec.Setup, "; "))
	fact("Limits", joinFacts(loop.Count(d.MaxIterations, "iteration"), d.Spec.BuildTime.String()+" a build", caps(d.Spec)))
	a.out.table(nil, rows)
}

func caps(s loop.Spec) string {
	left, _ := s.Left(loop.Usage{})
	return left.Words()
}

func (a *app) diff() *cobra.Command {
	var stat bool
	cmd := a.command("diff NAME [PATH]", "Show what a loop has changed", "rondo diff iso-weeks\nrondo diff iso-weeks --stat", func(args []string) error {
		q := engine.DiffQuery{Ref: a.ref(args[0]), Patch: !stat}
		if len(args) > 1 {
			q.Path = args[1]
		}
		d, err := call(a, api.Diff, q)
		if err != nil {
			return err
		}
		return a.print(d, func() {
			if stat {
				a.diffStat(d)
			} else {
				a.patch(d)
			}
		})
	})
	cmd.Flags().BoolVar(&stat, "stat", false, "list the files and their totals only")
	return cmd
}

func (a *app) diffStat(d engine.Diff) {
	var rows [][]span
	for _, f := range d.Files {
		row := []span{plain.of(f.Path), green.f("+%d", f.Added), red.f("-%d", f.Deleted)}
		if f.Locked {
			row = append(row, yellow.of("locked"))
		}
		rows = append(rows, row)
	}
	a.out.table(nil, rows)
	a.out.line(dim.of(d.Change.String()))
}

func (a *app) patch(d engine.Diff) {
	switch {
	case len(d.Files) == 0:
		a.tell("Nothing has changed.")
	case !a.out.terminal:
		_, _ = os.Stdout.Write(d.Patch) // Byte for byte, so that "git apply" takes it.
	default:
		a.out.hunks("", string(d.Patch))
	}
	if d.Cut {
		a.warn("The diff is cut short here. For all of it, run `git diff %.10s %.10s`.", d.From, d.To)
	}
}

func (a *app) open() *cobra.Command {
	return a.command("open NAME", "Make a full checkout of a loop's branch, and print its path", `cd "$(rondo open iso-weeks)"`, func(args []string) error {
		c, err := call(a, api.Open, a.ref(args[0]))
		if err != nil {
			return err
		}
		if d, err := call(a, api.Show, a.ref(args[0])); err == nil && d.Kind != loop.KindScheduled {
			a.tell("Try the work, or mend a test, in this checkout. `rondo recheck %s` takes in your edits.", d.Slug)
		}
		if len(c.Conflicts) > 0 {
			a.warn("Your earlier edits clash with newer work in %s; mend the conflict markers first.", loop.List(c.Conflicts))
		}
		return a.print(c, func() { a.out.line(plain.of(c.Path)) })
	})
}
