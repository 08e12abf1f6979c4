package engine

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rondo/rondo/internal/broadcast"
	"github.com/rondo/rondo/internal/destination"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
)

// Handle is a loop in memory, with what is never stored of it.
type Handle struct {
	// state is replaced whole, so readers need no lock.
	state atomic.Pointer[loop.Loop]
	live  atomic.Pointer[Live]
	// destination is that of the current run. Its variables may be secret.
	destination atomic.Pointer[destination.Destination]
	// closeChat is set while a chat has one of the loop's workspaces.
	closeChat atomic.Pointer[func(why string)]
	changed   broadcast.Signal
	activity  broadcast.Signal

	// mu lets one event at a time through, and guards the fields below.
	mu        sync.Mutex
	callerEnv []string
	running   *runningStep
	removed   bool

	branch branchMover
	asked  askedRounds
}

func newHandle(l loop.Loop) *Handle {
	h := &Handle{}
	h.state.Store(&l)
	return h
}

// Loop returns the loop as it is now.
func (h *Handle) Loop() loop.Loop { return *h.state.Load() }

// Settled is Loop, once any event that is being applied has been. A step starts
// just before its event shows in Loop, so its agent's calls use this.
func (h *Handle) Settled() loop.Loop {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.Loop()
}

// Changed returns the signal that fires with each event.
func (h *Handle) Changed() *broadcast.Signal { return &h.changed }

// Activity returns the signal that fires with each event and each line of transcript.
func (h *Handle) Activity() *broadcast.Signal { return &h.activity }

// announce wakes all who watch a loop that has changed.
func (e *Engine) announce(h *Handle) {
	h.changed.Notify()
	h.activity.Notify()
	e.announceToList(h)
	e.changed.Notify()
}

// announceToList has the activity of a task count as its list's.
func (e *Engine) announceToList(h *Handle) {
	if l := h.state.Load(); l.IsTask() {
		if list := e.Handle(l.Parent); list != nil {
			list.activity.Notify()
		}
	}
}

// LiveOf returns what a loop is doing. For a list that is what its first running task does, with what all of them have spent.
func (e *Engine) LiveOf(h *Handle) (live Live) {
	l := h.Loop()
	if l.ActiveStep != nil {
		live = h.Live()
	}
	for _, c := range l.Children {
		if task := e.Handle(c.ID); task != nil && c.Task != nil {
			its := e.LiveOf(task)
			live = Live{Activity: cmp.Or(live.Activity, its.Activity), Usage: live.Usage.Plus(its.Usage)}
		}
	}
	return live
}

// CallerEnv returns a copy of the environment of the caller who started the loop, if there was one.
func (h *Handle) CallerEnv() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.callerEnv)
}

// Masker hides the secrets that a loop's runs know, and those of a caller.
func (e *Engine) Masker(h *Handle, callerEnv []string) secret.Masker {
	return e.machine.Masker(h.Loop(), h.destination.Load(), callerEnv)
}

// LendWorkspace notes that a chat has the loop's workspace, and reports false if
// another has. When the loop needs it back, it calls closeChat, which must not
// return before ReturnWorkspace has been called.
func (h *Handle) LendWorkspace(closeChat func(why string)) bool {
	return h.closeChat.CompareAndSwap(nil, &closeChat)
}

// ReturnWorkspace undoes LendWorkspace.
func (h *Handle) ReturnWorkspace() { h.closeChat.Store(nil) }

// reclaimWorkspace closes the chat that has the loop's workspace, if one has.
func (h *Handle) reclaimWorkspace(why string) {
	if closeChat := h.closeChat.Load(); closeChat != nil {
		(*closeChat)(why)
	}
}

// Live is what the running step is doing. It is never stored.
type Live struct {
	Activity string `json:"activity,omitempty"`
	// SettingUp says that Activity is a setup step, so the step's own work has not begun.
	SettingUp bool `json:"setting_up,omitempty"`
	// Usage is not yet part of the loop's own.
	Usage spec.Usage `json:"usage,omitzero"`
}

// Live returns what the loop's latest step has last been seen to do.
func (h *Handle) Live() Live {
	if live := h.live.Load(); live != nil {
		return *live
	}
	return Live{}
}

const maxActivity = 200

// observe takes in one entry of the running step's transcript.
func (h *Handle) observe(e transcript.Entry) {
	live := h.Live()
	switch e.Kind {
	case transcript.Spent:
		live.Usage = e.Usage
	case transcript.Tool:
		live.Activity = strings.Clone(text.Title(text.Clip(e.Text, 2*maxActivity), maxActivity))
		live.SettingUp = e.Setup
	case transcript.ToolEnd:
		live.Activity, live.SettingUp = "", false
	case transcript.Thought:
		live.Activity = "Thinking"
	case transcript.Text:
		live.Activity = "Writing"
	default: // It does not change what the agent is shown to be doing.
	}
	h.live.Store(&live)
	h.activity.Notify()
}
