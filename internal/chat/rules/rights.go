package rules

import (
	"slices"
	"time"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// What a chat's agent may do to saved loops. An agent that is sandboxed, or must
// ask first, cannot get around that by way of a loop.

// Act is something that an agent does to a saved loop. Its value is the verb for a card.
type Act string

// The acts.
const (
	Create Act = "Make"
	Update Act = "Change"
	Pause  Act = "Pause"
	Resume Act = "Resume"
	Run    Act = "Run"
	Delete Act = "Delete"
)

// MayAct says whether the chat's agent may do anything to a loop but look at it.
func (c Chat) MayAct() error {
	if c.Permission == spec.ReadOnly {
		return fault.Forbidden("this chat is read-only, so it cannot make, change, run or delete a loop; tell the person what you would do")
	}
	return nil
}

// MustAsk reports whether an act needs the person's yes.
func (c Chat) MustAsk(act Act) bool {
	return c.Permission == spec.Ask || act == Delete && c.Permission != spec.Full
}

// MaxAgentLoops is the number of scheduled loops in a project, and of drafts, at which agents can add no more.
const MaxAgentLoops = 50

// CountsTowardLimit reports whether a loop counts toward MaxAgentLoops for a new one of the given kind.
// A goal loop that the person has started does not.
func CountsTowardLimit(l loop.Loop, kind spec.Kind) bool {
	if kind == spec.KindScheduled {
		return l.Scheduled != nil
	}
	return l.State == loop.Planning
}

// MayCreate says whether the chat's agent may add a loop to a project that has so many.
func (c Chat) MayCreate(s spec.Spec, present int) error {
	if present >= MaxAgentLoops {
		counted := "drafts"
		if s.Kind == spec.KindScheduled {
			counted = "scheduled loops"
		}
		return fault.Forbidden("this project has %d %s, and an agent can bring it to at most %d; ask the person to delete one",
			present, counted, MaxAgentLoops)
	}
	return c.MayChange(loop.Loop{Spec: spec.Defaults(s.Kind)}, s)
}

// MayChange says whether the chat's agent may give a loop these settings.
func (c Chat) MayChange(l loop.Loop, to spec.Spec) error {
	was := l.Spec
	switch {
	case c.Permission == spec.Full:
		return nil
	case was.Permission == spec.Full:
		return mayChangeFull(l, to)
	case to.Permission == spec.Full:
		return needsFull("permission", "give a loop the permission full")
	}
	for _, f := range spec.Fields(spec.AnyLoop) {
		if f.NeedsFull != "" && !f.Same(was, to) {
			return needsFull(f.Key, f.NeedsFull)
		}
	}
	if c.hasLessAccessThan(was) && !sameWork(was, to) {
		return needsFull("", "change what a loop does once the person has shared folders with it, lent it logins, "+
			"granted it tools or let it land its changes")
	}
	return nil
}

// hasLessAccessThan reports whether a loop's runs can touch what the chat's agent cannot.
func (c Chat) hasLessAccessThan(s spec.Spec) bool {
	exceeds := func(loops, chats []string) bool {
		return slices.ContainsFunc(loops, func(item string) bool { return !slices.Contains(chats, item) })
	}
	return len(s.Allow) > 0 || s.Land != "" || exceeds(s.Writable, c.Writable) || exceeds(s.With, c.With)
}

// sameWork reports whether two specs differ only in name and timing. What may
// differ is listed, so that a setting that is added later may not.
func sameWork(was, to spec.Spec) bool {
	to.Name, to.Schedule, to.TZ = was.Name, was.Schedule, was.TZ
	// An edit drops the settings that the loop ignores, and that changes nothing.
	return was.Equal(to) || was.WithoutIgnored().Equal(to)
}

func mayChangeFull(l loop.Loop, to spec.Spec) error {
	// A manual loop is never paused, so this would be a way round to resuming it.
	if schedule, err := calendar.Restore(to.Schedule, time.UTC); l.State == loop.Paused && err == nil && schedule.Manual() {
		return needsFull("schedule", "make a paused full loop manual")
	}
	if !sameWork(l.Spec, to) {
		return needsFull("permission", "change more of a full loop than its name, schedule and time zone")
	}
	return nil
}

// MayStart says whether the chat's agent may run or resume a loop.
func (c Chat) MayStart(l loop.Loop) error {
	if l.Spec.Permission == spec.Full && c.Permission != spec.Full {
		return needsFull("permission", "run or resume a full loop")
	}
	return nil
}

func needsFull(field, action string) error {
	err := fault.Forbidden("only a chat that has the permission full can %s; tell the person, who can do it themselves", action)
	err.Field = field
	return err
}
