package secret

import (
	"slices"

	"github.com/rondo/rondo/internal/loop"
)

// Result returns r with every text that an agent or a command wrote masked.
// Names of tests and paths stay, since later steps must match them.
func (m Masker) Result(r loop.Result) loop.Result {
	r.Error, r.Reply, r.Question = m.Mask(r.Error), m.Mask(r.Reply), m.Mask(r.Question)
	r.Denied, r.Dropped = each(r.Denied, m.Mask), each(r.Dropped, m.Mask)
	r.Checks = each(r.Checks, m.check)
	if r.SetupFailure != nil {
		r.SetupFailure = new(m.check(*r.SetupFailure))
	}
	if r.Notes != nil {
		r.Notes = new(m.Mask(*r.Notes))
	}
	return r
}

func (m Masker) check(c loop.CheckResult) loop.CheckResult {
	c.Run, c.Cause, c.Extract = m.Mask(c.Run), m.Mask(c.Cause), m.Mask(c.Extract)
	return c
}

func each[T any](items []T, change func(T) T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = change(items[i])
	}
	return items
}
