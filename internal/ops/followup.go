package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/transcript"
)

// PastRun is a finished run that a chat can go on from.
type PastRun struct {
	Loop loop.Loop
	loop.Run
}

// PastRun finds NAME:N, or the latest real run of NAME, while no run is going.
func (o *Ops) PastRun(ctx context.Context, ref Ref) (PastRun, error) {
	h, number, err := o.findNumbered(ref)
	if err != nil {
		return PastRun{}, err
	}
	return o.pastRun(ctx, h.Loop(), number)
}

func (o *Ops) pastRun(ctx context.Context, l loop.Loop, number int) (PastRun, error) {
	run, err := o.pickRun(ctx, l, number)
	switch {
	case err != nil:
		return PastRun{}, err
	case l.Scheduled.ActiveRun != nil:
		return PastRun{}, fault.Refused("%s is running", l.Slug).
			Then(next.Wait.To("Wait for it").On(l.Slug), next.Stop.To("Or end the run").On(l.Slug))
	case run == nil:
		return PastRun{}, fault.Refused("%s has not run yet", l.Slug).Then(next.Run.To("Start a run").On(l.Slug))
	case !run.Real():
		return PastRun{}, fault.Refused("run %d of %s was %s, so there is nothing to go on from",
			run.Number, l.Slug, run.Status).Then(next.Runs.To("List the others").On(l.Slug))
	}
	return PastRun{l, *run}, nil
}

// Conversation returns what the agent of a run said and did, or the end of that.
func (o *Ops) Conversation(r PastRun, limit int) ([]transcript.Entry, error) {
	page, err := transcript.Last(o.machine.LogPath(r.Loop.ID, r.Step), limit)
	return transcript.Join(page.Entries), err
}

func (n *Loan) lendForFollowUp(ctx context.Context) error {
	o := n.ops
	n.Loop = n.handle.Loop()
	run, err := o.pastRun(ctx, n.Loop, n.to.Run)
	if err != nil {
		return err
	}
	p, err := o.machine.Project(ctx, n.Loop, n.to.Env)
	if err != nil {
		return err
	}
	commit := cmp.Or(run.Commit, run.Base, n.Loop.Spec.From)
	n.run = run.Number
	// The workspace holds what the latest run left, unless that ran on a worker.
	keep := home.Exists(o.machine.Workspaces.Folder(n.Loop.ID)) && !loop.Remote(n.Loop.Spec.Pool)
	if keep {
		runs, err := o.Runs(ctx, Ref{Name: n.Loop.ID})
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(runs, func(r loop.Run) bool { return r.Step != "" }); i >= 0 && runs[i].Number > run.Number {
			commit = cmp.Or(runs[i].Commit, commit)
			n.run = runs[i].Number
			n.Warnings = append(n.Warnings, fmt.Sprintf("Run %d has replaced the files of run %d, so this chat works on those of run %[1]d "+
				"and its edits are added to that run. To get the files of run %[2]d, continue it in a new chat.", n.run, run.Number))
		}
	}
	source, err := p.Resolve(ctx, commit)
	if err != nil {
		return err
	}
	n.tree, err = p.Repo().Tree(ctx, source.Commit)
	if err != nil {
		return err
	}
	s, err := n.describe(spec.RoleRun, source.Commit)
	if err != nil {
		return err
	}
	// The person can allow an edit whatever the runs may do, and it must be saved.
	if s.Permission == spec.ReadOnly {
		s.Permission = spec.Edits
	}
	s.Turn.Ref = fmt.Sprintf("%sfollow-up-%d", n.Loop.RunRefs(n.run), time.Now().UnixMilli())
	s.Turn.Subject = fmt.Sprintf("chore(%s): follow up on run %d", n.Loop.Slug, run.Number)
	if !n.Loop.Spec.NoMemory {
		memory, err := o.Memory(ctx, MemoryQuery{Ref: Ref{Name: n.Loop.ID}})
		if err != nil {
			return err
		}
		s.Turn.NotesFile = step.MemoryFile
		s.Turn.Notes = memory.Text
		n.memory = memory.Number
	}
	n.Loan, err = o.machine.Workspaces.Lend(ctx, s, keep, n.to.Sink)
	return err
}

// KeepEdits adds a follow-up's new edits to the run whose files it works on, and returns the number of that run, or zero
// if there were none. No turn may be running.
func (n *Loan) KeepEdits() (run int, err error) {
	if n.run == 0 {
		return 0, nil
	}
	saved, err := n.Snapshot(context.WithoutCancel(n.ops.ctx))
	if err != nil {
		return 0, err
	}
	return n.addToRun(saved)
}

func (n *Loan) addToRun(saved loop.Result) (run int, err error) {
	o := n.ops
	changed := saved.Tree != n.tree
	// Each snapshot replaces the last one under the ref, so the run must follow even if the files are the same.
	if !changed && !n.edited || o.engine.Handle(n.Loop.ID) == nil {
		return 0, nil
	}
	was, err := n.setRunCommit(saved.Commit)
	if err != nil {
		return 0, err
	}
	n.tree, n.edited = saved.Tree, true
	_, err = o.engine.Apply(n.handle, Caller{}, loop.FollowedUp{Run: n.run, Was: was, Commit: saved.Commit})
	if !changed {
		return 0, err
	}
	return n.run, err
}

// setRunCommit changes what the history says that the run left, and returns what it said before.
func (n *Loan) setRunCommit(commit string) (was string, err error) {
	o := n.ops
	release := o.engine.HoldRuns()
	defer release()
	run, err := o.pickRun(context.WithoutCancel(o.ctx), n.Loop, n.run)
	if err != nil {
		return "", err
	}
	was = run.Commit
	run.Base = cmp.Or(run.Base, n.Commit)
	run.Commit = commit
	return was, o.machine.Store.Write(func(tx *store.Tx) { tx.PutRun(n.Loop.ID, *run) })
}

// KeepMemory stores what a follow-up has written in the memory file, and reports
// whether there was anything. No turn may be running.
func (n *Loan) KeepMemory() (bool, error) {
	text, err := n.Notes()
	if text == nil || n.handle.Loop().Spec.NoMemory {
		return false, err
	}
	// The server may be stopping, which must not cost the memory.
	change := loop.SetMemory{Text: n.ops.engine.Masker(n.handle, n.to.Env).Mask(*text), Base: &n.memory}
	l, err := n.ops.engine.Apply(n.handle, Caller{Name: fmt.Sprintf("follow-up on run %d", n.to.Run)}, change)
	if err != nil {
		return false, err
	}
	stored, err := n.ops.machine.Store.Memory(context.WithoutCancel(n.ops.ctx), l.ID, l.Scheduled.Memory)
	if err != nil {
		return true, err
	}
	n.memory = stored.Number
	return true, n.SetNotes(stored.Text)
}
