package api

import (
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
)

// MemoryText is a new text for a loop's memory. The secrets of Env are stripped from it.
type MemoryText struct {
	Target
	Text string `json:"text"`
	// Base, if given, is the version that Text was made from. Lines that have
	// been added since are then kept.
	Base *int `json:"base,omitempty"`
}

// MemorySwitch turns a loop's memory on or off.
type MemorySwitch struct {
	ops.Ref
	On bool `json:"on"`
}

// The operations on a scheduled loop's memory.
var (
	Memory = define("memory.show", "Show a loop's memory, or an earlier version of it", people,
		func(c call, in ops.MemoryQuery) (ops.Memory, error) {
			return c.Ops.Memory(c, in)
		})
	SetMemory = define("memory.set", "Replace a loop's memory", people, func(c call, in MemoryText) (ops.Memory, error) {
		return c.Ops.SetMemory(c, in.Ref, ops.Caller{Name: c.Name, Env: in.Env}, loop.SetMemory{Text: in.Text, Base: in.Base})
	})
	MemoryLog = define("memory.log", "List a page of versions with their diffs, the newest first", people,
		func(c call, in ops.MemoryQuery) ([]ops.MemoryChange, error) {
			return c.Ops.MemoryLog(c, in)
		})
	RestoreMemory = define("memory.restore", "Bring back the previous version, or any", people,
		func(c call, in ops.MemoryQuery) (ops.Memory, error) {
			return c.Ops.RestoreMemory(c, in, ops.Caller{Name: c.Name})
		})
	SwitchMemory = define("memory.switch", "Turn a loop's memory on or off", people, func(c call, in MemorySwitch) (ops.Memory, error) {
		return c.Ops.SwitchMemory(c, in.Ref, ops.Caller{Name: c.Name}, in.On)
	})
)
