package engine

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/bell"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
)

// Stirred returns the bell that rings with each line of a loop's transcripts,
// or nil if no loop has that id.
func (e *Engine) Stirred(loopID string) *bell.Bell {
	if en := e.entry(loopID); en != nil {
		return &en.stirred
	}
	return nil
}

// Await returns a mark for how often some bells have rung. Given the present
// mark, it first waits for a ring, though no longer than a long poll may last.
func (e *Engine) Await(ctx context.Context, mark string, bells []*bell.Bell) string {
	ctx, rung := context.WithCancel(ctx)
	defer rung()
	// The process id keeps the mark of an earlier server from matching.
	now := fmt.Sprint(os.Getpid())
	for _, b := range bells {
		rings, next := b.Listen()
		now += fmt.Sprint(".", rings)
		go func() {
			await(ctx, next)
			rung()
		}()
	}
	if now != mark {
		return now
	}
	await(ctx, e.ctx.Done())
	return e.Await(ctx, "", bells)
}

const maxSpendDays = 366

// Spend returns what was spent on each of the last days, today last.
func (e *Engine) Spend(ctx context.Context, days int) ([]loop.DaySpend, error) {
	if days < 1 || days > maxSpendDays {
		return nil, loop.Invalid("days", "must be from 1 to %d", maxSpendDays)
	}
	now := time.Now()
	// Noon is on every day's clock, however the clocks change.
	start := time.Date(now.Year(), now.Month(), now.Day()+1-days, 12, 0, 0, 0, now.Location())
	spent, err := e.Store.Spend(ctx, start)
	all := make([]loop.DaySpend, days)
	for i := range all {
		all[i].Day = start.AddDate(0, 0, i).Format(time.DateOnly)
		if j := slices.IndexFunc(spent, func(d loop.DaySpend) bool { return d.Day == all[i].Day }); j >= 0 {
			all[i] = spent[j]
		}
	}
	return all, err
}

// SealQuery asks how settings that may not be saved yet would seal a project.
type SealQuery struct {
	Dir string `json:"dir"`
	// Loop is the id of the goal loop that they are for, if it exists.
	Loop string    `json:"loop,omitempty"`
	Spec loop.Spec `json:"spec"`
}

// SealedFiles lists every file of the commit that a loop starts from, and which are sealed.
type SealedFiles struct {
	Files    []string `json:"files"`
	Hidden   []string `json:"hidden,omitempty"`
	Locked   []string `json:"locked,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// SealedFiles works out a seal, and saves nothing.
func (e *Engine) SealedFiles(ctx context.Context, q SealQuery) (SealedFiles, error) {
	l := loop.Loop{Project: q.Dir, Goal: &loop.Goal{}}
	if en := e.entry(q.Loop); en != nil && en.loop().Goal != nil {
		l = en.loop()
	}
	l.Spec = q.Spec
	if err := l.Spec.Validate(); err != nil {
		return SealedFiles{}, err
	}
	p, err := project.Find(ctx, l.Project)
	if err != nil {
		return SealedFiles{}, err
	}
	made, sealing, err := preview(ctx, p, l)
	if err != nil {
		return SealedFiles{}, err
	}
	files, err := p.Files(ctx, sealing.Origin.Commit)
	return SealedFiles{files, made.Hidden, made.Locked, made.Warnings}, err
}
