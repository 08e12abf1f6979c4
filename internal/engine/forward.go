// Package engine forwards to packages ops and core, for the callers that have not
// yet moved to them. Once all have, core takes its place. New code imports ops.
package engine

import (
	"context"

	"github.com/rondo/rondo/internal/broadcast"
	"github.com/rondo/rondo/internal/config"
	core "github.com/rondo/rondo/internal/engine/core"
	"github.com/rondo/rondo/internal/engine/machine"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/notify"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/token"
)

// The types of package ops.
type (
	Addition     = ops.Addition
	Borrower     = ops.Borrower
	Caller       = ops.Caller
	Checkout     = ops.Checkout
	Choices      = ops.Choices
	Clone        = ops.Clone
	Created      = ops.Created
	Creation     = ops.Creation
	Detail       = ops.Detail
	Diff         = ops.Diff
	DiffFile     = ops.DiffFile
	DiffQuery    = ops.DiffQuery
	Filter       = ops.Filter
	Finding      = ops.Finding
	History      = ops.History
	Loan         = ops.Loan
	Log          = ops.Log
	LogQuery     = ops.LogQuery
	LoopFile     = ops.LoopFile
	Memory       = ops.Memory
	MemoryChange = ops.MemoryChange
	MemoryQuery  = ops.MemoryQuery
	PastRun      = ops.PastRun
	Progress     = ops.Progress
	Pruned       = ops.Pruned
	Pruning      = ops.Pruning
	Ref          = ops.Ref
	Removed      = ops.Removed
	SealQuery    = ops.SealQuery
	SealedFiles  = ops.SealedFiles
	Then         = ops.Then
	Times        = ops.Times
	TimesQuery   = ops.TimesQuery
	Watch        = ops.Watch
)

// The constants of package ops.
const (
	LoopFolder   = ops.LoopFolder
	EffectCreate = ops.EffectCreate
	EffectChange = ops.EffectChange
	EffectNone   = ops.EffectNone
	ThenStart    = ops.ThenStart
	ThenQueue    = ops.ThenQueue
	ThenDraft    = ops.ThenDraft
)

// NextTimes is ops.NextTimes.
var NextTimes = ops.NextTimes

// Options is what an engine is made of.
type Options struct {
	Home       home.Home
	Store      *store.Store
	Config     *config.File
	Executor   step.Executor
	Workspaces *step.Local
	Roster     func() []step.Worker
	Key        token.Key
	Env        []string
	Resume     bool
	Tell       func(loop.View, notify.Notice) notify.Deliveries
}

// Engine is the operations, with the few methods of the core that the server uses.
type Engine struct {
	*ops.Ops
	Options
	Changed         *broadcast.Signal
	Stirred         func(loopID string) *broadcast.Signal
	Hear            func(token.Claim, loop.Event) error
	Placed          func(step.Step, bool)
	Nudge, Wait     func()
	Working, Needed func() bool
}

// New puts the core and the operations together.
func New(ctx context.Context, o Options) (*Engine, error) {
	m := &machine.Machine{Home: o.Home, Store: o.Store, Config: o.Config, Workspaces: o.Workspaces, Key: o.Key, Env: o.Env}
	c, err := core.New(ctx, core.Options{Machine: m, Executor: o.Executor, Resume: o.Resume, OnNotice: o.Tell})
	if err != nil {
		return nil, err
	}
	operations := ops.New(ctx, c, m, o.Roster)
	return &Engine{
		Ops: operations, Options: o, Changed: c.Changed(), Stirred: operations.Activity, Hear: operations.SendFromAgent,
		Placed: c.Placed, Nudge: c.Nudge, Wait: c.Wait, Working: c.Working, Needed: c.Needed,
	}, nil
}
