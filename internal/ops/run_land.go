package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// IsScheduled reports whether a name means a scheduled loop, or one of its runs.
func (o *Ops) IsScheduled(ref Ref) bool {
	h, _, err := o.findNumbered(ref)
	return err == nil && h.Loop().Scheduled != nil
}

// ApproveRun lands the changes of the run NAME:N. It returns the goal loop that does so, and the number of that loop's last earlier line.
func (o *Ops) ApproveRun(ctx context.Context, ref Ref, by Caller, approval loop.Approve) (_ loop.View, after int64, err error) {
	h, number, err := o.findNumbered(ref)
	if err != nil {
		return loop.View{}, 0, err
	}
	parent := h.Loop()
	run, err := o.runToLand(ctx, parent, number, by.Seen)
	if err != nil {
		return loop.View{}, 0, err
	}
	by.Seen = ""
	earlier, exists := o.landingOf(parent, run)
	if exists && earlier.State != loop.Done {
		after, err = o.LastLine(ctx, earlier.ID)
		if err != nil {
			return loop.View{}, 0, err
		}
		v, err := o.Send(Ref{Name: earlier.ID}, by, approval)
		return v, after, err
	}
	approval.Way = cmp.Or(approval.Way, loop.Way(parent.Spec.Land), loop.ByMerge)
	if exists && earlier.Goal.Landing != nil && earlier.Goal.Landing.Way == approval.Way {
		return loop.View{}, 0, fault.Refused("run %d of %s has landed already. %s", run.Number, parent.Slug, earlier.Detail)
	}
	if err := o.checkWay(parent, approval.Way); err != nil {
		return loop.View{}, 0, err
	}
	child, err := o.adoptRun(ctx, parent, by, loop.Adopt{Run: run, Approve: approval})
	return o.view(child), 0, err
}

// runToLand wants the run's number, since a later run may have ended while the person read this one.
func (o *Ops) runToLand(ctx context.Context, l loop.Loop, number int, seen string) (loop.Run, error) {
	run, err := o.pickRun(ctx, l, number)
	switch {
	case err != nil:
		return loop.Run{}, err
	case run == nil:
		return loop.Run{}, fault.Refused("%s has not run yet", l.Slug).Then(next.Run.To("Start a run").On(l.Slug))
	case number == 0 && !l.Spec.Guards():
		return *run, fault.Refused("%s is a scheduled loop, so say which run is to land", l.Slug).
			Then(next.Approve.To("Land the latest").On(l.RunName(run.Number)), next.Runs.To("Or list them").On(l.Slug))
	case seen != "" && seen != run.Commit:
		return *run, fault.Refused("run %d has changed since you looked at it, so nothing was done; look at it again", run.Number)
	}
	return *run, l.MayLand(*run)
}

// landingOf returns the latest loop that adopted a run's changes as they are now.
func (o *Ops) landingOf(parent loop.Loop, run loop.Run) (loop.Loop, bool) {
	found := o.Loops(func(l *loop.Loop) bool {
		return l.Parent == parent.ID && l.Goal != nil && l.Goal.Adoption.Run == run.Number && l.Goal.Adoption.Commit == run.Commit
	})
	if len(found) == 0 {
		return loop.Loop{}, false
	}
	return *slices.MaxFunc(found, func(a, b *loop.Loop) int { return a.Created.Compare(b.Created) }), true
}

// adoptRun starts the goal loop that lands a run's changes. It needs no agent, and so does not wait in the queue.
func (o *Ops) adoptRun(ctx context.Context, parent loop.Loop, by Caller, event loop.Adopt) (loop.Loop, error) {
	run := event.Run
	p, err := o.machine.Project(ctx, parent, by.Env)
	if err != nil {
		return loop.Loop{}, err
	}
	settings := parent.Spec.Derive(spec.KindGoal)
	settings.Text = parent.Spec.Text
	settings.Pool = o.machine.PoolOf(parent.Spec)
	if settings.Permission == spec.ReadOnly {
		settings.Permission = spec.Edits // A follow-up made the changes, and checks must be able to write.
	}
	settings.Name, err = o.landingName(ctx, p, parent, run.Number)
	if err != nil {
		return loop.Loop{}, err
	}
	settings.From, err = steps.BranchAt(ctx, p, run.From, run.Base)
	if err != nil {
		return loop.Loop{}, err
	}
	l := newLoop(p, settings, parent.ID)
	event.Sealing, err = steps.SealRun(ctx, p, l, run)
	if err != nil {
		return l, err
	}
	event.Tree, err = p.Repo().Tree(ctx, run.Commit)
	if err != nil {
		return l, err
	}
	// The run's own refs go when it leaves the history.
	if err := steps.Pin(ctx, p, l, run.Commit); err != nil {
		return l, err
	}
	l, err = o.add(ctx, p, l, by, event)
	if err != nil {
		_ = p.DeleteRefs(ctx, l.Refs()) // At worst a commit is kept that nothing needs.
	}
	return l, err
}

// landingName is NAME-run-N, with a further number if an earlier landing or its branch has that.
func (o *Ops) landingName(ctx context.Context, p project.Project, parent loop.Loop, run int) (string, error) {
	first := text.Slug(fmt.Sprintf("%.28s run %d", parent.Slug, run))
	for name, n := first, 2; ; name, n = fmt.Sprintf("%s-%d", first, n), n+1 {
		taken, err := p.BranchExists(ctx, loop.Loop{Slug: name}.Branch())
		if err != nil || !taken && !(spawner{o}).NameTaken(parent.Project, name) {
			return name, err
		}
	}
}

func (s spawner) LandRun(ctx context.Context, parent loop.Loop, run loop.Run) (loop.Child, error) {
	event := loop.Adopt{Run: run, Approve: loop.Approve{Way: loop.Way(parent.Spec.Land)}, Unattended: true}
	child, err := s.adoptRun(ctx, parent, Caller{}, event)
	return child.AsChild(), err
}

// tryLanding warns of what would keep a loop's runs from landing by themselves, or from being checked first.
func tryLanding(ctx context.Context, p project.Project, settings spec.Spec) (warnings []string, err error) {
	source, err := p.Resolve(ctx, settings.From)
	if err != nil {
		return nil, err
	}
	found, err := steps.FindTestCommand(ctx, p, settings.Derive(spec.KindGoal), source.Commit)
	if err != nil {
		return nil, err
	}
	if found == "" {
		warnings = append(warnings, "Rondo found no test command in this project, so a run's changes will land without any test.")
	}
	if settings.Land != string(loop.ByPR) {
		return warnings, nil
	}
	if err := p.TryRequest(ctx, settings.From); err != nil {
		warnings = append(warnings, "Its runs could not open a pull request: "+text.Sentence(err.Error()))
	}
	return warnings, nil
}
