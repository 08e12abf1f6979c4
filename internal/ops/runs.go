package ops

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
)

func (o *Ops) findScheduled(ref Ref) (*engine.Handle, error) {
	h, err := o.find(ref)
	if err == nil && h.Loop().Scheduled == nil {
		err = fault.Refused("%s is a goal loop, and this is for scheduled loops", h.Loop().Slug)
	}
	return h, err
}

// findNumbered is find for a name that may end in ":N". The number is 0 if it does not.
func (o *Ops) findNumbered(ref Ref) (*engine.Handle, int, error) {
	h, err := o.find(ref)
	i := strings.LastIndexByte(ref.Name, ':')
	number, notNumber := strconv.Atoi(ref.Name[i+1:])
	switch {
	case err == nil || i < 0 || notNumber != nil:
		return h, 0, err
	case number < 1:
		return nil, 0, fault.Invalid("run", "runs are numbered from 1")
	}
	h, err = o.findScheduled(Ref{Dir: ref.Dir, Name: ref.Name[:i]})
	return h, number, err
}

// Runs returns a scheduled loop's history, newest first.
func (o *Ops) Runs(ctx context.Context, ref Ref) ([]loop.Run, error) {
	h, err := o.findScheduled(ref)
	if err != nil {
		return nil, err
	}
	runs, err := o.machine.Store.Runs(ctx, h.Loop().ID)
	runs, _ = loop.Retain(runs, h.Loop().Alerts)
	return runs, err
}

// pickRun returns the run with a number. For 0 it returns the latest real run,
// else the latest record, else nil.
func (o *Ops) pickRun(ctx context.Context, l loop.Loop, number int) (*loop.Run, error) {
	runs, err := o.Runs(ctx, Ref{Name: l.ID})
	if err != nil || number == 0 && len(runs) == 0 {
		return nil, err
	}
	if number == 0 {
		return &runs[max(0, slices.IndexFunc(runs, loop.Run.Real))], nil
	}
	if i := slices.IndexFunc(runs, func(r loop.Run) bool { return r.Number == number }); i >= 0 {
		return &runs[i], nil
	}
	return nil, fault.NotFound("%s has no run %d in its history", l.Slug, number).Then(next.Runs.To("List them").On(l.Slug))
}
