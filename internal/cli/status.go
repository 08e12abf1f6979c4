package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

const noLoops = "No loops yet. Start one with `rondo until \"what you want done\"`, or see how it works with `rondo demo`."

func (a *app) status() *cobra.Command {
	return a.command("status", "Show what is running and what needs you in this project", "rondo status", func([]string) error {
		views, err := a.projectLoops()
		if err != nil {
			return err
		}
		return a.printStatus(views)
	})
}

// statusOrHelp is rondo with no command. Where there is no project, or an agent asks, the help is of more use than an error.
func (a *app) statusOrHelp(root *cobra.Command) error {
	views, err := a.projectLoops()
	e, refused := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
		return a.printStatus(views)
	case !refused || a.json || root.Flag("directory").Changed:
		return err
	}
	err = root.Help()
	if e.Fault != fault.KindForbidden {
		a.err.line()
		a.tell("There is no status to show: %s", e.Error())
	}
	return err
}

// projectLoops starts no server where there can be nothing to show: outside a project, or before the first use of Rondo.
func (a *app) projectLoops() ([]loop.View, error) {
	if !elsewhere() && a.added() == "" {
		if _, err := project.Find(a.ctx, a.folder()); err != nil {
			return nil, err
		}
		if h, err := home.Find(); err != nil || !home.Exists(h.Database()) {
			return []loop.View{}, err
		}
	}
	return call(a, api.List, ops.Filter{Dir: a.folder()})
}

func (a *app) printStatus(views []loop.View) error {
	shown := slices.DeleteFunc(slices.Clone(views), func(v loop.View) bool { return statusHeading(v) == "" })
	defer a.mindServer(views...)
	return a.print(shown, func() {
		for _, heading := range []string{needsYou, running, onSchedule, resting} {
			a.statusSection(heading, shown)
		}
		switch finished := len(views) - len(shown); {
		case len(views) == 0:
			a.out.prose("", noLoops)
		case len(shown) == 0:
			a.out.prose("", "Nothing is running, and nothing needs you. `rondo ls` lists "+text.Count(finished, "finished loop")+".")
		case finished > 0:
			a.out.prose("", "`rondo ls` also lists "+text.Count(finished, "finished loop")+".")
		}
		a.out.prose("", "`rondo --help` lists the commands.")
	})
}

const needsYou, running, onSchedule, resting = "Needs you", "Running", "Scheduled", "Not started or paused"

// statusHeading returns "" for a loop that has finished.
func statusHeading(v loop.View) string {
	switch {
	case v.NeedsPerson:
		return needsYou
	case v.Busy:
		return running
	case v.State == loop.Active:
		return onSchedule
	case v.State == loop.Done:
		return ""
	}
	return resting
}

func (a *app) statusSection(heading string, views []loop.View) {
	views = slices.DeleteFunc(slices.Clone(views), func(v loop.View) bool { return statusHeading(v) != heading })
	if len(views) == 0 {
		return
	}
	a.out.line(bold.of(heading))
	for _, v := range views {
		standing, more := statusOf(v)
		since := when(v.Kind != spec.KindScheduled, "for "+age(v.Since))
		a.out.line(bold.of("  "+v.Slug), stateStyle(v).of("  "+standing), dim.of("  "+text.Facts(since, v.Spent().Words())))
		if more != "" {
			a.out.prose("    ", more)
		}
	}
	a.out.line()
}

// statusOf says in a few words where a loop stands, and then what it waits for.
func statusOf(v loop.View) (standing, more string) {
	switch {
	case v.Alert != nil:
		return view.AlertTitle(*v.Alert), alertText(v, *v.Alert)
	case v.Busy && v.Step != nil && v.Reason == "":
		return text.Facts(view.Position(v), v.Step.Kind.Doing()), ""
	case v.State == loop.Running && v.Reason == "":
		return view.Position(v), ""
	case v.State == loop.Active && !v.Waits():
		return v.ScheduleWords, when(!v.Manual, "Next run: "+nextRun(v))
	case v.State == loop.Planning && v.Reason == "":
		return "Draft", "Start it with `rondo run " + v.Slug + "`."
	}
	return view.Standing(v), strings.Join(text.Filled(v.Question, v.Detail), "\n")
}
