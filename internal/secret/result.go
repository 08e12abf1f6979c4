package secret

import (
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/spec"
)

// Result returns r with every text that an agent or a command wrote masked.
// Paths stay, since later steps must match them.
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

// Said masks what an agent said through a tool. A command that holds a secret
// is refused instead, since it would be run with the mark in it.
func (m Masker) Said(event loop.Event) (loop.Event, error) {
	var commands []string
	command := func(c spec.Command) spec.Command {
		commands, c.About = append(commands, c.Run, c.Expect), m.Mask(c.About)
		return c
	}
	switch e := event.(type) {
	case loop.AskUser:
		e.Question = m.Mask(e.Question)
		event = e
	case loop.AnswerComment:
		e.Text = m.Mask(e.Text)
		event = e
	case loop.Report:
		e.Summary = m.Mask(e.Summary)
		event = e
	case loop.Submit:
		e.Digest = m.Mask(e.Digest)
		e.Verdicts = each(e.Verdicts, func(v loop.Verdict) loop.Verdict {
			v.Reason = m.Mask(v.Reason)
			return v
		})
		event = e
	case loop.Propose:
		e.Command = command(e.Command)
		event = e
	case loop.Configure:
		s := &e.Spec
		s.Check, s.Judge, s.Manual = each(s.Check, command), each(s.Judge, m.Mask), each(s.Manual, m.Mask)
		commands, event = append(commands, s.Setup...), e
	}
	if slices.ContainsFunc(commands, func(line string) bool { return m.Mask(line) != line }) {
		return nil, fault.Invalid("command", "it holds the value of a secret variable, which must not be stored; write $NAME instead")
	}
	return event, nil
}

func (m Masker) check(c loop.CheckResult) loop.CheckResult {
	c.Run, c.Cause, c.Extract = m.Mask(c.Run), m.Mask(c.Cause), m.Mask(c.Extract)
	if c.Report != nil {
		report := *c.Report
		// A test that is run once for each value of a variable has that value in its name.
		report.Tests = each(report.Tests, func(t results.Test) results.Test {
			t.Suite, t.Name = m.Mask(t.Suite), m.Mask(t.Name)
			return t
		})
		c.Report = &report
	}
	return c
}

func each[T any](items []T, change func(T) T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = change(items[i])
	}
	return items
}
