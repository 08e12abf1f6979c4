package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/destination"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/step"
)

// inform adds to an input what the rules of a scheduled loop ask for.
func (e *Engine) inform(in *loop.Input, l loop.Loop) error {
	in.FreeSlots = e.settings().RunSlots - int(e.running.Load())
	if l.Scheduled.Pass != nil && l.Scheduled.Pass.Spec.Guards() {
		if repair := e.repairOf(l.ID); repair != nil {
			in.Repair = repair.Slug
		}
	}
	basis, ok := l.Scheduled.Basis(in.Event)
	if !ok {
		return nil
	}
	ctx := context.WithoutCancel(e.ctx)
	base, baseErr := e.Store.Memory(ctx, l.ID, basis)
	present, err := e.Store.Memory(ctx, l.ID, l.Scheduled.Memory)
	in.Memories = loop.Memories{Base: base.Text, Present: present.Text}
	return cmp.Or(baseErr, err)
}

// slotsOf counts the slots for runs that a loop takes up.
func slotsOf(l loop.Loop) int64 {
	if l.Scheduled != nil && l.Scheduled.Pass != nil {
		return 1
	}
	return 0
}

// mayBeginRun reports whether an event could take a slot.
func mayBeginRun(event loop.Event) bool {
	switch event.(type) {
	case loop.Start, loop.Wake:
		return true
	}
	return false
}

// fetch is the chore that finds where a run starts, and what is new there.
func (e *Engine) fetch(ctx context.Context, j job) (loop.Event, error) {
	p, err := e.project(ctx, j.Loop, nil)
	if err != nil {
		return nil, err
	}
	tip, err := p.Fetch(ctx, j.Spec.From)
	if err != nil {
		return nil, err
	}
	event := loop.Fetched{About: j.about(), Destination: destination.NewName(j.Spec.Destination)}
	event.News = loop.News{From: tip.Commit, To: tip.Commit, Stale: secret.New(p.Env).Mask(tip.Stale)}
	if j.Spec.Guards() {
		err = suspect(ctx, p, j.Loop, &event)
		return event, err
	}
	if seen := j.Scheduled.Seen.Commit; seen != tip.Commit {
		news, err := p.Since(ctx, seen, tip.Commit, time.Now())
		if err != nil {
			return nil, err
		}
		event.News.From, event.News.Count, event.News.Rewritten = news.From, news.Count, news.Rewritten
	} else if j.Spec.IfChanged {
		return event, nil
	}
	// A run that changes nothing has no snapshot to keep its commit through a force-push.
	return event, p.SetRef(ctx, j.RunRefs(j.Work.Number)+"base", tip.Commit)
}

// describeRun spells out a step of a scheduled loop's run.
func (e *Engine) describeRun(ctx context.Context, j job, s *step.Step) (err error) {
	pass, t := j.Scheduled.Pass, s.Turn
	if t == nil {
		s.Installs, s.Round = pass.Search.Installs, &step.Round{Gate: j.Work.Purpose == loop.ForGate}
		if s.Round.Gate {
			s.Round.Checks = []check.Check{{Command: loop.Command{Run: j.Spec.If, Timeout: j.Spec.CheckTimeout}}}
			return nil
		}
		for _, c := range pass.Commands() {
			c.Command.Timeout = cmp.Or(c.Command.Timeout, j.Spec.CheckTimeout)
			s.Round.Checks = append(s.Round.Checks, check.Check{ID: c.ID, Command: c.Command, PassedBefore: true})
		}
		return nil
	}

	t.Time, t.Budget = j.Spec.RunTime.Std(), e.budget(j.Spec, pass.Usage)
	t.Ref, t.Subject = j.RunRefs(pass.Number)+"work", fmt.Sprintf("chore(%s): run %d", j.Slug, pass.Number)
	if pass.Remembers {
		memory, err := e.Store.Memory(ctx, j.ID, pass.Memory)
		if err != nil {
			return err
		}
		t.NotesFile, t.Notes = step.MemoryFile, memory.Text
	}
	var place string
	if d := j.entry.destination.Load(); d != nil && pass.Arrived {
		s.Vars, place = d.Vars, d.Prompt()
	}
	t.Prompt, err = prompt.Run(j.Loop, t.Notes, place)
	return err
}

// masker hides the secrets that a loop's runs know, and those of a caller.
func (e *Engine) masker(en *entry, lent []string) secret.Masker {
	env, _ := e.environment(en.loop(), nil)
	if d := en.destination.Load(); d != nil {
		env = slices.Concat(env, d.Vars)
	}
	return secret.New(slices.Concat(env, lent), string(e.Key))
}
