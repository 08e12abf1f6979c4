package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// State is the state of an open chat: the running turn, the messages that wait
// for it, and the loop. A tick is never queued. It is made at the moment when it
// can start, so a loop that was stopped or paused has nothing left to fire.
type State struct {
	Turn  *Message
	Queue []string
	Loop  *ChatLoop
}

// Message is what one turn of a chat answers.
type Message struct {
	Text string
	// Tick is the number of the tick, or zero for a message that was typed.
	Tick int
	// SelfPaced is set when the agent must decide on the next tick.
	SelfPaced bool
	// Stopped is set once Rondo has cancelled the turn, whatever the agent then reports.
	Stopped bool
}

// Event is something that happens to a chat.
type Event interface{ isEvent() }

type event struct{}

func (event) isEvent() {}

// The events of a chat.
type (
	// Stop ends the running turn, the queue and the loop.
	Stop struct{ event }
	// Close is Stop for a chat that is closing. It says why, and keeps the text of what was not sent.
	Close struct {
		event
		Why string
	}
	// Wake only lets time pass.
	Wake struct{ event }
	// Typed is a message from the person.
	Typed struct {
		event
		Text string
	}
	// StartLoop starts a loop, in place of any other.
	StartLoop struct {
		event
		Command    LoopCommand
		Conditions Conditions
	}
	// EndLoop clears the loop, and lets the running turn finish.
	EndLoop struct {
		event
		Why string
	}
	// Wakeup is the agent's decision, made with its tool.
	Wakeup struct {
		event
		Seconds float64
		Reason  string
		Cancel  bool
	}
	// Answered is the end of the running turn.
	Answered struct {
		event
		Result loop.Result
	}
)

// The limits of a chat.
const (
	MaxMessage = spec.MaxGoal
	maxQueue   = 1000
	// The delays that the agent can choose with its tool.
	minWakeup, maxWakeup = time.Minute, time.Hour
)

// WakeupDelay is the delay that an agent gets when it asks for so many seconds.
func WakeupDelay(seconds float64) time.Duration {
	return time.Duration(min(max(seconds, minWakeup.Seconds()), maxWakeup.Seconds())) * time.Second
}

// Next applies one event to a chat under the given conditions. Its actions
// are Begin and Cancel, for the Turn, and Say. The receiver is left as it was.
func (s State) Next(at time.Time, conditions Conditions, e Event) (State, []loop.Action, error) {
	m := &transition{State: s, at: at}
	m.Queue = slices.Clip(s.Queue)
	if s.Turn != nil {
		m.Turn = new(*s.Turn)
	}
	if s.Loop != nil {
		m.Loop = new(*s.Loop)
		if why := s.Loop.conditions.difference(conditions); why != "" {
			m.pause(why)
		}
		m.Loop.conditions.Account = cmp.Or(m.Loop.conditions.Account, conditions.Account)
	}
	if err := m.apply(e); err != nil {
		return s, nil, err
	}
	if m.Loop != nil && !at.Before(m.Loop.Ends) {
		m.end("it reached its end time")
	}
	m.dispatch()
	return m.State, m.actions, nil
}

// WakeAt is when the chat wants a Wake event, or zero.
func (s State) WakeAt() time.Time {
	switch l := s.Loop; {
	case l == nil:
		return time.Time{}
	case s.Turn == nil && !l.Next.IsZero() && l.Next.Before(l.Ends):
		return l.Next
	default:
		return l.Ends
	}
}

// transition is one application of a chat's rules.
type transition struct {
	State
	at      time.Time
	actions []loop.Action
}

func (m *transition) say(tone loop.Tone, format string, args ...any) {
	m.actions = append(m.actions, loop.Say{Tone: tone, Text: fmt.Sprintf(format, args...)})
}

func (m *transition) apply(e Event) error {
	switch e := e.(type) {
	case Typed:
		if len(m.Queue) >= maxQueue {
			return fault.Refused("%d messages are waiting already; let the agent catch up, or drop them with /stop", maxQueue)
		}
		m.Queue = append(m.Queue, e.Text)
		return spec.NeedText("message", e.Text, MaxMessage)
	case StartLoop:
		m.repeat(e)
	case EndLoop:
		m.end(e.Why)
	case Stop:
		m.stop()
	case Close:
		m.close(e.Why)
	case Wakeup:
		return m.wakeup(e)
	case Answered:
		m.answered(e.Result)
	}
	return nil
}

// dispatch begins the next turn, if one may begin. The person's messages go first.
func (m *transition) dispatch() {
	switch l := m.Loop; {
	case m.Turn != nil:
		return
	case len(m.Queue) > 0:
		m.Turn, m.Queue = &Message{Text: m.Queue[0]}, m.Queue[1:]
	case l != nil && !l.Next.IsZero() && !l.Next.After(m.at):
		l.Ticks++
		l.ticking = true
		l.Next = time.Time{}
		l.delay, l.Reason = 0, ""
		m.Turn = &Message{Text: l.Prompt, Tick: l.Ticks, SelfPaced: l.Every == 0}
	default:
		return
	}
	m.actions = append(m.actions, loop.Begin{})
}

func (m *transition) repeat(e StartLoop) {
	verb := "started"
	if m.Loop != nil {
		verb = "replaced"
	}
	m.Loop = &ChatLoop{Prompt: e.Command.Prompt, Every: e.Command.Every, Ends: e.Command.Ends, Next: m.at, conditions: e.Conditions}
	m.say(loop.Info, "Loop %s, %s. It ends %s, or with /loop stop.", verb, m.Loop.Cadence(), m.Loop.ending(m.at))
}

func (m *transition) end(why string) {
	if m.Loop != nil {
		m.say(loop.Info, "Loop ended after %s: %s", text.Count(m.Loop.Ticks, "tick"), text.Sentence(why))
		m.Loop = nil
	}
}

func (m *transition) pause(why string) {
	if l := m.Loop; l != nil && l.Paused == "" {
		l.Paused, l.Next = why, time.Time{}
		m.say(loop.Warn, "Loop paused: %s A new /loop starts it again.", text.Sentence(why))
	}
}

func (m *transition) stop() {
	m.end("it was stopped")
	if len(m.Queue) > 0 {
		m.say(loop.Info, "Dropped %s.", text.Count(len(m.Queue), "queued message"))
		m.Queue = nil
	}
	if m.Turn != nil {
		m.Turn.Stopped = true
		m.actions = append(m.actions, loop.Cancel{})
	}
}

func (m *transition) close(why string) {
	if m.Turn != nil && !m.Turn.Stopped {
		m.say(loop.Warn, "This turn was cut short, so its reply is unfinished: %s", text.Sentence(why))
	}
	m.end(why)
	for _, message := range m.Queue {
		m.say(loop.Warn, "This message was queued, and was not sent:\n%s", message)
	}
	m.Queue = nil
	m.stop()
}

func (m *transition) wakeup(e Wakeup) error {
	reason := text.Clip(strings.TrimSpace(e.Reason), 300)
	switch l := m.Loop; {
	case l == nil, m.Turn == nil, m.Turn.Stopped, m.Turn.Tick > 0 && !l.ticking:
		return fault.Refused("this turn has no loop to schedule or cancel; only the person can start one, with /loop")
	case e.Cancel && reason == "":
		m.end("the agent ended it")
	case e.Cancel:
		m.end("the agent ended it: " + reason)
	case l.Paused != "":
		return fault.Refused("the loop is paused, and only the person can start it again")
	case l.Every != 0:
		return fault.Refused("the loop repeats %s by itself; you can only end it, with cancel", l.Cadence())
	case !l.ticking:
		return fault.Refused("the next tick can only be chosen during a tick; you can end the loop, with cancel")
	case e.Seconds <= 0:
		return fault.Invalid("delay_seconds", "give the seconds until the next tick, from 60 to 3600, or set cancel to end the loop")
	default:
		l.delay, l.Reason = WakeupDelay(e.Seconds), reason
	}
	return nil
}

func (m *transition) answered(r loop.Result) {
	turn, l := m.Turn, m.Loop
	m.Turn = nil
	ticked := l != nil && l.ticking
	if ticked {
		l.ticking = false
	}
	switch {
	case turn == nil:
	case turn.Stopped:
		m.say(loop.Info, "Stopped.")
	case r.End == loop.EndLogin:
		m.say(loop.Bad, "%s", r.Error)
		m.end("the agent is signed out")
	case r.End == loop.EndOutage && ticked && l.Paused == "":
		m.waitOutOutage(r)
	case r.End != loop.EndFinished:
		m.say(loop.Bad, "%s", r.Error)
		m.pause("a turn failed: " + text.Title(r.Error, 200))
	case ticked && l.Paused == "":
		m.schedule(r.Reply)
	}
}

func (m *transition) waitOutOutage(r loop.Result) {
	pause, ok := m.Loop.outage.NextPause()
	if !ok {
		m.pause(loop.OutageWords(r))
		return
	}
	m.Loop.Next = m.at.Add(pause)
	m.say(loop.Warn, "%s The tick is tried again in %s.", loop.OutageWords(r), spec.Duration(pause))
}

// schedule follows a tick that went well. The delay counts from now, so however
// late the tick was, no backlog forms.
func (m *transition) schedule(reply string) {
	l := m.Loop
	l.outage = loop.Outage{}
	if l.Every != 0 {
		l.Next = m.at.Add(l.Every.Std())
		return
	}
	if l.delay == 0 {
		d, err := readDecision(reply)
		switch {
		case err != nil:
			m.pause(err.Error())
			return
		case d.done:
			m.end(strings.TrimSuffix("the agent ended it: "+d.reason, ": "))
			return
		}
		l.delay, l.Reason = d.delay, d.reason
	}
	l.Next = m.at.Add(l.delay)
	m.say(loop.Info, "%s", text.Sentence(strings.TrimSuffix(fmt.Sprintf("Next tick in %s: %s", spec.Duration(l.delay), l.Reason), ": ")))
}
