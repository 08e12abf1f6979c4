package engine

import (
	"context"
	"path"
	"sync"

	"github.com/rondo/rondo/internal/loop"
)

// landingTurns lets one loop at a time combine with a branch, check the result
// and land. Loops that did so side by side would keep moving each other's base.
//
// A turn is never given back. It is over once its loop is no longer landing,
// however that came about.
type landingTurns struct {
	mu      sync.Mutex
	holders map[landingTarget]string
}

type landingTarget struct{ project, branch string }

// targetOf returns the branch that a loop is on its way to move, if there is one.
func targetOf(l loop.Loop) (landingTarget, bool) {
	if l.Goal == nil || l.Goal.Approval == nil || l.ActiveStep == nil {
		return landingTarget{}, false
	}
	way := l.Goal.Approval.Way
	if way == loop.ByPR && l.Goal.Adopted() {
		// The runs of one loop share a pull request.
		return landingTarget{l.Project, "/" + l.Parent}, true
	}
	// Only the last part of the name counts, so that main and origin/main are one.
	return landingTarget{l.Project, path.Base(l.Goal.Origin.Branch)}, way == loop.ByMerge || way == loop.ByPush
}

// awaitLandingTurn returns once no other loop is landing on this one's branch.
func (e *Engine) awaitLandingTurn(ctx context.Context, l loop.Loop) error {
	target, moves := targetOf(l)
	if !moves {
		return nil
	}
	for {
		_, changed := e.changed.Listen()
		if e.takeLandingTurn(target, l.ID) {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (e *Engine) takeLandingTurn(target landingTarget, id string) bool {
	t := &e.landingTurns
	t.mu.Lock()
	defer t.mu.Unlock()
	if holder := e.Handle(t.holders[target]); holder != nil && t.holders[target] != id {
		if theirs, moves := targetOf(holder.Settled()); moves && theirs == target {
			return false
		}
	}
	if t.holders == nil {
		t.holders = map[landingTarget]string{}
	}
	t.holders[target] = id
	return true
}
