package ops

import (
	"context"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
)

// MemoryQuery names a version of a loop's memory. Version 0 is the present one.
type MemoryQuery struct {
	Ref
	Version int `json:"version,omitempty"`
}

// Memory is one version of a loop's memory.
type Memory struct {
	loop.MemoryVersion
	// On says whether runs read and write it.
	On bool `json:"on"`
}

// Memory returns a scheduled loop's memory.
func (o *Ops) Memory(ctx context.Context, q MemoryQuery) (Memory, error) {
	l, version, err := o.findVersion(q)
	if err != nil {
		return Memory{}, err
	}
	v, err := o.machine.Store.Memory(ctx, l.ID, version)
	return Memory{MemoryVersion: v, On: !l.Spec.NoMemory}, err
}

func (o *Ops) findVersion(q MemoryQuery) (loop.Loop, int, error) {
	h, err := o.findScheduled(q.Ref)
	if err != nil {
		return loop.Loop{}, 0, err
	}
	l := h.Loop()
	switch {
	case q.Version == 0:
		return l, l.Scheduled.Memory, nil
	case q.Version < 0 || q.Version > l.Scheduled.Memory:
		return l, 0, fault.NotFound("the memory of %s has no version %d", l.Slug, q.Version).Then(next.MemoryLog.To("List them").On(l.Slug))
	}
	return l, q.Version, nil
}

// SetMemory stores the person's text, less the secrets in it. The caller's
// environment is only searched for those.
func (o *Ops) SetMemory(ctx context.Context, ref Ref, by Caller, change loop.SetMemory) (Memory, error) {
	h, err := o.findScheduled(ref)
	if err != nil {
		return Memory{}, err
	}
	text := strings.ReplaceAll(strings.TrimPrefix(change.Text, "\ufeff"), "\r\n", "\n")
	change.Text = o.engine.Masker(h, by.Env).Mask(text)
	if _, err := o.send(h, by, change); err != nil {
		return Memory{}, err
	}
	return o.Memory(ctx, MemoryQuery{Ref: ref})
}

// RestoreMemory makes an earlier version the present one again: by default, the one before it.
func (o *Ops) RestoreMemory(ctx context.Context, q MemoryQuery, by Caller) (Memory, error) {
	l, version, err := o.findVersion(q)
	if q.Version == 0 {
		version--
	}
	if err != nil {
		return Memory{}, err
	}
	if version < 1 {
		return Memory{}, fault.Refused("the memory of %s has no earlier version", l.Slug)
	}
	old, err := o.machine.Store.Memory(ctx, l.ID, version)
	if err != nil {
		return Memory{}, err
	}
	return o.SetMemory(ctx, q.Ref, by, loop.SetMemory{Text: old.Text, Restores: version})
}

// SwitchMemory turns a loop's memory on or off. Either way it is kept.
func (o *Ops) SwitchMemory(ctx context.Context, ref Ref, by Caller, on bool) (Memory, error) {
	h, err := o.findScheduled(ref)
	if err != nil {
		return Memory{}, err
	}
	o.namesMu.Lock()
	defer o.namesMu.Unlock()
	if spec := h.Loop().Spec; spec.NoMemory == on {
		spec.NoMemory = !on
		if _, err := o.send(h, by, loop.Edit{Spec: spec}); err != nil {
			return Memory{}, err
		}
	}
	return o.Memory(ctx, MemoryQuery{Ref: ref})
}

// MemoryChange is a version of the memory, with how it differs from the one before.
type MemoryChange struct {
	loop.MemoryVersion
	// Diff holds the hunks of a unified diff.
	Diff string `json:"diff"`
}

// memoryPage is how many versions one call returns.
const memoryPage = 25

// MemoryLog returns a page of versions, newest first, from the one named backward.
func (o *Ops) MemoryLog(ctx context.Context, q MemoryQuery) ([]MemoryChange, error) {
	l, from, err := o.findVersion(q)
	if err != nil {
		return nil, err
	}
	versions, err := o.machine.Store.Memories(ctx, l.ID, from, memoryPage+1)
	changes := make([]MemoryChange, min(len(versions), memoryPage))
	versions = append(versions, loop.MemoryVersion{})
	for i := range changes {
		changes[i] = MemoryChange{versions[i], hunks(versions[i+1].Text, versions[i].Text)}
	}
	return changes, err
}

// hunks returns a unified diff of two texts, without its header.
func hunks(before, after string) string {
	whole := func(text string) []byte {
		if text == "" {
			return nil
		}
		return fmt.Appendln(nil, strings.TrimSuffix(text, "\n"))
	}
	patch := string(diff.Diff("a", whole(before), "b", whole(after)))
	return patch[max(0, strings.Index(patch, "@@")):]
}
