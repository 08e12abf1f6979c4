package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/store"
)

// GuardOf returns the settings of a guard for a finished goal loop, all but its schedule.
func (e *Engine) GuardOf(ref Ref) (loop.Spec, error) {
	en, err := e.find(ref)
	if err != nil {
		return loop.Spec{}, err
	}
	switch l := en.loop(); {
	case l.Goal == nil || len(l.Spec.Check) == 0:
		return loop.Spec{}, loop.Refused("%s is not a goal loop with command checks; give some with `rondo keep --check CMD WHEN`", l.Slug)
	case l.State != loop.Done:
		return loop.Spec{}, loop.Refused("%s has not landed, so its checks would be red on %s; finish it with `rondo approve %[1]s` first", l.Slug, l.Spec.From)
	default:
		spec := l.Spec.Recast(loop.KindScheduled)
		spec.Pool = e.placeOf(l.Spec)
		spec.Name, spec.Text = "Keep "+l.Slug, loop.Clip(l.Spec.Text, loop.MaxText-1)
		return spec, nil
	}
}

// Keep makes the guard of a finished goal loop, which hands on that loop's notes.
func (e *Engine) Keep(ctx context.Context, by string, of Ref, c Creation) (Created, error) {
	id, err := e.Resolve(of)
	if err != nil {
		return Created{}, err
	}
	notes, err := e.Store.Document(ctx, id, notesDocument)
	if err != nil {
		return Created{}, err
	}
	made, err := e.Create(ctx, by, c)
	if err != nil {
		return made, err
	}
	return made, e.Store.Write(func(tx *store.Tx) { tx.PutDocument(made.View.ID, notesDocument, notes) })
}

// repairOf returns a guard's open repair, or nil. It is looked for and not
// remembered, so that no crash can make a guard forget one.
func (e *Engine) repairOf(guard string) *loop.Loop {
	for _, l := range e.Loops(func(l *loop.Loop) bool { return l.Repairs == guard && l.State != loop.Done }) {
		return l
	}
	return nil
}

// maxSuspects bounds a search at a dozen rounds.
const maxSuspects = 4096

// suspect adds to the fetch of a guard the commits that could have broken its checks.
func suspect(ctx context.Context, p project.Project, l loop.Loop, event *loop.Fetched) (err error) {
	g, tip := l.Scheduled.Guard, event.News.To
	if tip == g.Checked {
		return nil
	}
	var suspects []string
	if good, _ := p.Lookup(ctx, cmp.Or(g.Good, tip)); good != "" {
		if suspects, err = p.FirstParents(ctx, good, tip); err != nil {
			return err
		}
		if held, _ := p.Contains(ctx, tip, good); held && !g.Proven {
			suspects = append([]string{good}, suspects...)
		}
	}
	if len(suspects) == 0 {
		suspects = []string{tip}
	}
	event.Suspects = suspects[max(0, len(suspects)-maxSuspects):]
	event.Installs, err = installs(ctx, p, l.Spec, tip)
	return err
}

// repair is the chore that queues a goal loop to mend what a guard has found.
func (e *Engine) repair(ctx context.Context, j job) (loop.Event, error) {
	pass := j.Scheduled.Pass
	p, err := e.project(ctx, j.Loop, nil)
	if err != nil {
		return nil, err
	}
	blamed, err := p.Log(ctx, "", pass.Search.Suspects[0], 1)
	if err != nil {
		return nil, err
	}
	notes, err := e.Store.Document(ctx, j.ID, notesDocument)
	if err != nil {
		return nil, err
	}
	spec := j.Spec.Recast(loop.KindGoal)
	spec.Pool = e.placeOf(j.Spec)
	if spec.Name, err = e.repairName(ctx, p, j); err != nil {
		return nil, err
	}
	if spec.From, err = branchAt(ctx, p, pass.From, pass.Base); err != nil {
		return nil, err
	}
	if spec.Text, err = prompt.Repair(j.Loop, blamed[0].Subject, notes); err != nil {
		return nil, err
	}
	made, err := e.Create(ctx, "", Creation{Dir: j.Project, Spec: spec, Then: ThenQueue, guard: &j.Loop})
	if err != nil {
		return nil, fmt.Errorf("the checks are red, and no repair could be queued: %w", err)
	}
	return j.tended(made.View.Slug), nil
}

// repairName is numbered as the run is, unless an earlier guard of the same name got there first.
func (e *Engine) repairName(ctx context.Context, p project.Project, j job) (string, error) {
	for n := j.Work.Number; ; n++ {
		name := fmt.Sprintf("Repair %.32s %d", strings.TrimPrefix(j.Slug, "keep-"), n)
		l := loop.Loop{Project: j.Project, Slug: loop.Slug(name), Spec: loop.Spec{Name: name}}
		if taken, err := p.BranchExists(ctx, l.Branch()); err != nil || !taken && e.nameFree(l) == nil {
			return name, err
		}
	}
}

// branchAt returns the copy of a branch that holds a commit: the local one, or
// if that is behind, a remote's.
func branchAt(ctx context.Context, p project.Project, branch, commit string) (string, error) {
	names, err := p.Branches(ctx)
	for _, name := range names {
		if name != branch && !strings.HasSuffix(name, "/"+branch) {
			continue
		}
		if source, err := p.Resolve(ctx, name); err == nil && (name == branch || source.Remote != "") {
			if held, _ := p.Contains(ctx, source.Commit, commit); held {
				return name, nil
			}
		}
	}
	return branch, err
}

// withdraw is the chore that closes a repair which is no longer needed.
func (e *Engine) withdraw(ctx context.Context, j job) (loop.Event, error) {
	repair, pass := cmp.Or(e.repairOf(j.ID), &loop.Loop{}), j.Scheduled.Pass
	why := fmt.Sprintf("Closed, since the checks pass again on %s at %.10s. Nothing was landed.", pass.From, pass.Base)
	for en := e.entry(repair.ID); en != nil && en.loop().State != loop.Done; en = e.entry(repair.ID) {
		_, changed := en.changed.Listen()
		if _, err := e.apply(en, Caller{}, loop.Withdraw{Why: why}); err == nil {
			break
		} else if !refused(err) {
			return nil, err
		}
		if w := en.loop().Work; w != nil && !w.Stopped && w.Purpose != loop.ForLand {
			e.hear(en, loop.Stop{})
		}
		if await(ctx, changed); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return j.tended(repair.Slug), nil
}

func (j job) tended(repair string) loop.Event {
	return loop.Finished{About: j.about(), Result: loop.Result{End: loop.EndFinished, Reply: repair}}
}
