package steps

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/destination"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
)

// fetch finds where a run starts, and what is new there.
func fetch(ctx context.Context, j Job) (loop.Event, error) {
	p, err := j.project(ctx)
	if err != nil {
		return nil, err
	}
	if j.Machine.RequireWork(ctx, j.Loop) != nil {
		// A new clone gets the earlier runs if it can take them, before this run's backup replaces theirs.
		_ = p.Restore(ctx, j.Machine.Backup(j.Loop), j.Refs())
	}
	tip, err := p.Fetch(ctx, j.Spec.From)
	if err != nil {
		return nil, err
	}
	event := loop.Fetched{
		About:       j.about(),
		Destination: destination.NewName(j.Spec.Destination),
		News:        loop.News{From: tip.Commit, To: tip.Commit, Stale: secret.New(p.Env).Mask(tip.Stale), Offline: tip.Offline},
	}
	if j.Spec.Guards() {
		err = addSuspects(ctx, p, j.Loop, &event)
		return event, err
	}
	if seen := j.Scheduled.Seen.Commit; seen != tip.Commit {
		news, err := p.Since(ctx, seen, tip.Commit, time.Now())
		if err != nil {
			return nil, err
		}
		event.News.From = news.From
		event.News.Count = news.Count
		event.News.Rewritten = news.Rewritten
	} else if j.Spec.IfChanged {
		return event, nil
	}
	if err := addOpenRequest(ctx, p, j, &event); err != nil {
		return nil, err
	}
	// A run that changes nothing has no snapshot to keep its commit through a force-push.
	return event, p.SetRef(ctx, j.RunRefs(j.ActiveStep.Number)+"base", tip.Commit)
}

func describeGate(ctx context.Context, j Job, s *step.Step) error {
	gate := check.Check{Command: spec.Command{Run: j.Spec.If, Timeout: j.Spec.CheckTimeout}}
	s.Installs = j.Scheduled.ActiveRun.Search.Installs
	s.Round = &step.Round{Gate: true, Checks: []check.Check{gate}}
	return addRemotes(ctx, j, s)
}

// addRemotes lets programs such as gh find the project's repository. They get no login by that.
func addRemotes(ctx context.Context, j Job, s *step.Step) error {
	p, err := project.Find(ctx, j.Project)
	if err != nil {
		return err
	}
	s.Remotes, err = p.Remotes(ctx)
	return err
}

// describeRun spells out the agent's turn in a run.
func describeRun(ctx context.Context, j Job, s *step.Step) (err error) {
	pass, t := j.Scheduled.ActiveRun, s.Turn
	t.Instructions = j.Spec.Text
	t.Time = j.Spec.RunTime.Std()
	t.Budget, _ = j.Spec.Left(pass.Usage)
	t.Ref = j.RunRefs(pass.Number) + "work"
	t.Subject = fmt.Sprintf("chore(%s): run %d", j.Slug, pass.Number)
	if pass.Remembers {
		memory, err := j.Machine.Store.Memory(ctx, j.ID, pass.Memory)
		if err != nil {
			return err
		}
		t.NotesFile = step.MemoryFile
		t.Notes = memory.Text
	}
	var place string
	if d := j.Destination.Load(); d != nil && pass.Arrived {
		s.Vars = d.Vars
		s.Writable = slices.Concat(s.Writable, d.Folders)
		place = d.Prompt()
	}
	t.Prompt, err = prompt.Run(j.Loop, t.Notes, place)
	if err != nil {
		return err
	}
	return addRemotes(ctx, j, s)
}
