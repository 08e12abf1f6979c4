package api

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// consent returns nil once an act on a loop may go ahead. Where the chat's permission needs the person's yes, it shows them
// the settings that the loop will have, and waits. For a new loop, l is the zero Loop.
func (m manager) consent(act rules.Act, l loop.Loop, to spec.Spec) error {
	// The person's own agent has no chat in which to ask, and asks them itself.
	if m.Claim.Chat == "" || !m.chat.MustAsk(act) {
		return nil
	}
	request := agent.Request{Kind: agent.Other, Title: cardTitle(act, to), Text: settingsText(act, l.Spec, to)}
	if err := m.Chats.Confirm(m, m.Claim, request); err != nil {
		return err
	}
	if act == rules.Create {
		return nil
	}
	now, _, err := m.scheduled(l.ID)
	if err == nil && now.Revision != l.Revision {
		return fault.Refused("%s was changed while the person was deciding, so nothing was done; look at it again", l.Slug)
	}
	return err
}

func cardTitle(act rules.Act, s spec.Spec) string {
	name := text.Title(cmp.Or(s.Name, s.Text, s.Tasks), 80)
	switch {
	case s.Kind != spec.KindScheduled:
		return fmt.Sprintf("Draft the goal loop %q", name)
	case act == rules.Delete:
		return fmt.Sprintf("Delete the loop %q, with its memory and history", name)
	}
	return fmt.Sprintf("%s the loop %q", act, name)
}

// settingsText lists a loop's settings whole. For a change it also gives the old value of each one that differs.
func settingsText(act rules.Act, was, to spec.Spec) string {
	// A value's further lines are indented, so that they cannot pass for settings.
	value := func(f spec.Field, s spec.Spec) string {
		return strings.ReplaceAll(strings.Join(f.Get(s), "\n"), "\n", "\n    ")
	}
	var lines []string
	for _, f := range spec.Fields(to.Kind.Varieties()) {
		switch {
		case act == rules.Update && !f.Same(was, to):
			lines = append(lines, f.Key+", before: "+value(f, was), f.Key+", after: "+value(f, to))
		case !f.Same(spec.Spec{}, to):
			lines = append(lines, f.Key+": "+value(f, to))
		}
	}
	return strings.Join(lines, "\n")
}
