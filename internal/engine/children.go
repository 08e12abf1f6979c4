package engine

import (
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// updateParentOf tells a loop's parent, if it has one, how the loop stands.
// No handle may be locked.
func (e *Engine) updateParentOf(h *Handle) {
	if child := h.Loop(); child.Parent != "" {
		e.updateParent(child.Parent, child.ID)
	}
}

// updateAllParents tells each parent what an earlier server died before it could.
func (e *Engine) updateAllParents() {
	for _, h := range e.handles() {
		e.updateParentOf(h)
		l := h.Loop()
		for _, child := range l.Children {
			e.updateParent(l.ID, child.ID)
		}
	}
}

// updateParent goes on trying in the background if the store cannot take the
// change, since a parent that missed it could wait forever.
func (e *Engine) updateParent(parentID, childID string) {
	parent := e.Handle(parentID)
	if parent == nil {
		return
	}
	err := e.applyChildNews(parent, childID)
	if err == nil || Refused(err) {
		return
	}
	logFailure("tell a loop of its child", parent.Loop(), err)
	e.tasks.Go(func() {
		select {
		case <-e.ctx.Done():
		case <-time.After(time.Second):
			e.updateParent(parentID, childID)
		}
	})
}

// applyChildNews reads the child under the parent's lock, so that old news never overtakes new.
func (e *Engine) applyChildNews(parent *Handle, childID string) error {
	defer e.updateParentOf(parent)
	parent.mu.Lock()
	defer parent.mu.Unlock()
	var child *loop.Loop
	if h := e.Handle(childID); h != nil {
		child = h.state.Load()
	}
	event, news := parent.Loop().ChildNews(childID, child)
	if !news {
		return nil
	}
	_, err := e.apply(parent, Caller{}, event)
	return err
}
