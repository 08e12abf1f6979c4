package ops

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

// completeGoal fixes where a new goal loop starts, and returns its first event.
func completeGoal(ctx context.Context, p project.Project, l *loop.Loop, then Then, made *Created) (loop.Event, error) {
	if then != ThenDraft {
		if err := l.Spec.Ready(); err != nil {
			return nil, err
		}
	}
	var origin loop.Origin
	var err error
	if l.Spec.PR != nil {
		origin, err = originOfRequest(ctx, p, l, made)
	} else {
		origin, err = firstOrigin(ctx, p, l.Spec)
	}
	if err != nil {
		return nil, err
	}
	l.Spec.From = origin.Branch
	l.Goal.Origin = origin
	l.Goal.Start = origin
	// These two run side by side, since each reads every path of the project.
	var looking errgroup.Group
	var uncommitted []string
	looking.Go(func() (err error) {
		uncommitted, err = leftOut(ctx, p, l.Spec, origin)
		return err
	})
	sealing, err := planSeal(ctx, p, *l, origin, made)
	err = cmp.Or(looking.Wait(), err)
	if err == nil {
		err = warnOfUncommitted(ctx, uncommitted, l.Slug, made)
	}
	switch {
	case err != nil:
		return nil, err
	case then == ThenDraft:
		return nil, nil
	case then == ThenQueue:
		return loop.Enqueue{}, nil
	case then == ThenStart, then == "":
		return loop.Start{Sealing: &sealing}, nil
	}
	return nil, fault.Invalid("then", "there is no choice called %q", then).Among(string(ThenStart), string(ThenQueue), string(ThenDraft))
}

// firstOrigin finds where a new loop starts, and takes in the person's
// uncommitted changes if they asked for that.
func firstOrigin(ctx context.Context, p project.Project, spec spec.Spec) (loop.Origin, error) {
	origin, err := steps.OriginAt(ctx, p, spec.From)
	if err != nil || !spec.Dirty {
		return origin, err
	}
	head, err := p.Lookup(ctx, "HEAD")
	if err != nil {
		return origin, err
	}
	if head != origin.Base {
		return origin, fault.Invalid("dirty", "your uncommitted changes are not on %s; check that out, or leave out %s",
			spec.From, fault.Setting("from"))
	}
	origin.Commit, err = p.CommitDirty(ctx)
	if err != nil {
		return origin, err
	}
	if origin.Pinned() {
		origin.Dirty = origin.Commit
	}
	origin.Tree, err = p.Repo().Tree(ctx, origin.Commit)
	return origin, err
}

// leftOut returns the uncommitted changes that a loop from this checkout will not have.
func leftOut(ctx context.Context, p project.Project, settings spec.Spec, origin loop.Origin) ([]string, error) {
	if settings.Dirty {
		return nil, nil
	}
	if head, err := p.Lookup(ctx, "HEAD"); err != nil || head != origin.Base {
		return nil, err
	}
	changed, err := p.Uncommitted(ctx)
	// A task list is read as it is in the checkout.
	return slices.DeleteFunc(changed, func(file string) bool { return file == settings.Tasks }), err
}

func warnOfUncommitted(ctx context.Context, changed []string, slug string, made *Created) error {
	if len(changed) == 0 {
		return nil
	}
	tests, err := seal.LookLikeTests(ctx, changed)
	warning := "Your uncommitted changes are left out (" + text.List(changed) + ")."
	if len(tests) > 0 {
		warning = "Your uncommitted changes are left out, and some look like tests for this goal (" + text.List(tests) + ")."
	}
	made.Warnings = append(made.Warnings, warning)
	// The first remark is shown right below the last warning.
	made.Remarks = slices.Insert(made.Remarks, 0, view.WithCommands("", []next.Action{
		next.Edit.To("If the work needs those changes, start again from them").On(slug).WithSwitch("dirty"),
	}))
	return err
}

// startingFolder returns the folder of the project in which a command was run,
// if the loop's commit has it.
func startingFolder(ctx context.Context, p project.Project, dir string, settings spec.Spec) (string, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	folder, inside := strings.CutPrefix(dir, p.Dir+"/")
	if !inside || settings.Dirty {
		return when(inside, folder), nil
	}
	source, err := p.Resolve(ctx, settings.From)
	if err != nil {
		return "", err
	}
	_, err = p.Repo().Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", source.Commit+":"+folder)
	return when(err == nil, folder), nil
}

func when(condition bool, value string) string {
	if condition {
		return value
	}
	return ""
}

// planSeal works out how a loop is sealed at an origin, and says so in made.
func planSeal(ctx context.Context, p project.Project, l loop.Loop, origin loop.Origin, made *Created) (loop.Sealing, error) {
	plan, err := steps.PlanSeal(ctx, p, l, origin)
	if err != nil {
		return loop.Sealing{}, err
	}
	made.From = fmt.Sprintf("from %.40s at %.10s", origin.Branch, origin.Base)
	if origin.Branch == origin.Base {
		made.From = fmt.Sprintf("from %.10s", origin.Base)
	}
	if f := l.Goal.Following; f != nil {
		made.From = fmt.Sprintf("from %.40s at %.10s", f.Head.Name, f.Head.Tip)
	}
	made.Hidden = plan.Hidden
	made.Locked = plan.Locked
	made.Warnings = append(made.Warnings, plan.Warnings...)
	switch found := plan.Sealing.TestCommand; {
	case found != "":
		made.Remarks = append(made.Remarks, "Check: "+found+", the project's test command; --check replaces this.")
	case l.Spec.Kind == spec.KindGoal && !l.Spec.HasChecks():
		made.Warnings = append(made.Warnings, "Rondo found no test command in this project, so no test will be run unless you give a check.")
	case l.Spec.Kind == spec.KindPipeline && len(l.Spec.Check) == 0:
		made.Warnings = append(made.Warnings, "A pipeline runs no tests unless you give a check.")
	}
	for _, install := range plan.Sealing.Installs {
		made.Remarks = append(made.Remarks, install.String())
	}
	return plan.Sealing, nil
}

// Run starts a draft or queued loop, whatever the queue would do.
func (o *Ops) Run(ctx context.Context, ref Ref, by Caller) (made Created, err error) {
	h, p, err := o.findWithProject(ctx, ref, by.Env)
	if err != nil {
		return made, err
	}
	var start loop.Start
	if l := h.Loop(); l.State == loop.Planning || l.State == loop.Queued {
		start.Sealing = new(loop.Sealing)
		made, *start.Sealing, err = preview(ctx, p, l)
		if err != nil {
			return made, err
		}
	}
	made.View, err = o.send(h, by, start)
	return made, err
}

// Prepare has a draft's checks written: by an agent alone, or in a chat.
func (o *Ops) Prepare(ctx context.Context, ref Ref, by Caller, chat bool) (loop.View, error) {
	h, p, err := o.findGoalAndProject(ctx, ref, by.Env)
	if err != nil {
		return loop.View{}, err
	}
	origin, err := steps.PresentOrigin(ctx, p, h.Loop())
	if err != nil {
		return loop.View{}, err
	}
	return o.send(h, by, loop.Prepare{Origin: origin, Chat: chat})
}

// SendBack asks for another iteration or plan. With restoreTests it first puts the original tests back.
func (o *Ops) SendBack(ctx context.Context, ref Ref, by Caller, event loop.SendBack, restoreTests bool) (loop.View, error) {
	if !restoreTests {
		return o.Send(ref, by, event)
	}
	h, p, err := o.findGoalAndProject(ctx, ref, by.Env)
	if err != nil {
		return loop.View{}, err
	}
	if l := h.Loop(); l.Goal.Started {
		restored, err := steps.WithOriginalTests(ctx, p, l)
		if err != nil {
			return loop.View{}, err
		}
		event.RestoreTests = &restored
	}
	return o.send(h, by, event)
}
