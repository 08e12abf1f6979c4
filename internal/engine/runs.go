package engine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/store"
)

func (e *Engine) findScheduled(ref Ref) (*entry, error) {
	en, err := e.find(ref)
	if err == nil && en.loop().Scheduled == nil {
		err = loop.Refused("%s is a goal loop, and this is for scheduled loops", en.loop().Slug)
	}
	return en, err
}

// findNumbered is find for a name that may end in ":N". The number is 0 if it does not.
func (e *Engine) findNumbered(ref Ref) (*entry, int, error) {
	en, err := e.find(ref)
	i := strings.LastIndexByte(ref.Name, ':')
	number, notNumber := strconv.Atoi(ref.Name[i+1:])
	switch {
	case err == nil || i < 0 || notNumber != nil:
		return en, 0, err
	case number < 1:
		return nil, 0, loop.Invalid("run", "runs are numbered from 1")
	}
	en, err = e.findScheduled(Ref{Dir: ref.Dir, Name: ref.Name[:i]})
	return en, number, err
}

// Runs returns a scheduled loop's history, newest first.
func (e *Engine) Runs(ctx context.Context, ref Ref) ([]loop.Run, error) {
	en, err := e.findScheduled(ref)
	if err != nil {
		return nil, err
	}
	runs, err := e.Store.Runs(ctx, en.loop().ID)
	runs, _ = loop.Retain(runs)
	return runs, err
}

// pickRun returns the run with a number. For 0 it returns the latest real run,
// else the latest record, else nil.
func (e *Engine) pickRun(ctx context.Context, l loop.Loop, number int) (*loop.Run, error) {
	runs, err := e.Runs(ctx, Ref{Name: l.ID})
	if err != nil || number == 0 && len(runs) == 0 {
		return nil, err
	}
	if number == 0 {
		return &runs[max(0, slices.IndexFunc(runs, loop.Run.Real))], nil
	}
	if i := slices.IndexFunc(runs, func(r loop.Run) bool { return r.Number == number }); i >= 0 {
		return &runs[i], nil
	}
	return nil, loop.NotFound("%s has no run %d in its history; `rondo runs %[1]s` lists them", l.Slug, number)
}

// keptLines is how many of a scheduled loop's events outlive their runs.
const keptLines = 500

// tidy removes the runs that have left a loop's history. Their records go last,
// so that whatever could not be removed is tried again after the next run.
func (e *Engine) tidy(l loop.Loop) error {
	// One at a time, so that a thousand loops due together do not start a thousand gits.
	e.tidying.Lock()
	defer e.tidying.Unlock()
	if e.ctx.Err() != nil {
		return nil
	}
	ctx := context.WithoutCancel(e.ctx)
	runs, err := e.Store.Runs(ctx, l.ID)
	_, leaving := loop.Retain(runs)
	if err != nil || len(leaving) == 0 {
		return err
	}
	for _, r := range leaving {
		if err := e.removeRun(ctx, l, r); err != nil {
			return err
		}
	}
	return e.Store.Write(func(tx *store.Tx) {
		for _, r := range leaving {
			tx.DeleteRun(l.ID, r.Number)
		}
		tx.TrimEvents(l.ID, keptLines)
	})
}

func (e *Engine) removeRun(ctx context.Context, l loop.Loop, r loop.Run) error {
	for _, id := range r.Steps {
		if err := os.Remove(e.logPath(l.ID, id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if !r.Real() && len(r.Steps) == 0 || !home.Exists(l.Project) {
		return nil // It has no ref.
	}
	p, err := project.Find(ctx, l.Project)
	if err != nil {
		return err
	}
	return p.DeleteRefs(ctx, l.RunRefs(r.Number))
}
