package loop

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Talk is the state of an open chat: the turn in hand, the messages that wait
// for it, and the loop. A tick is never queued. It is made at the moment when it
// can start, so a loop that was stopped or paused has nothing left to fire.
type Talk struct {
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
	// Stopped is our own record of having cancelled its turn.
	Stopped bool
}

// The events of a chat. It also takes Stop, which ends the turn, the queue and
// the loop, and Wake, which only lets time pass.
type (
	// Typed is a message from the person.
	Typed struct {
		event
		Text string
	}
	// Repeat starts a loop, in place of any other.
	Repeat struct {
		event
		Order  RepeatOrder
		Ground Ground
	}
	// EndLoop clears the loop, and lets the turn in hand finish.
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
	// Answered is the end of the turn in hand.
	Answered struct {
		event
		Result Result
	}
)

// The limits of a chat.
const (
	MaxMessage = MaxGoal
	maxQueue   = 1000
	// The delays that the agent can choose with its tool.
	minWakeup, maxWakeup = time.Minute, time.Hour
)

// WakeupDelay is the delay that an agent gets when it asks for so many seconds.
func WakeupDelay(seconds float64) time.Duration {
	return time.Duration(min(max(seconds, minWakeup.Seconds()), maxWakeup.Seconds())) * time.Second
}

// Next applies one event to a chat that stands on the given ground. Its actions
// are Begin and Cancel, for the Turn, and Say. The receiver is left as it was.
func (t Talk) Next(at time.Time, ground Ground, e Event) (Talk, []Action, error) {
	m := &talkMove{Talk: t, at: at}
	if m.Queue = slices.Clip(t.Queue); t.Turn != nil {
		m.Turn = new(*t.Turn)
	}
	if t.Loop != nil {
		m.Loop = new(*t.Loop)
		if why := t.Loop.ground.shift(ground); why != "" {
			m.pause(why)
		}
	}
	if err := m.apply(e); err != nil {
		return t, nil, err
	}
	if m.Loop != nil && !at.Before(m.Loop.Ends) {
		m.end("it reached its end time")
	}
	m.dispatch()
	return m.Talk, m.actions, nil
}

// WakeAt is when the chat wants a Wake event, or zero.
func (t Talk) WakeAt() time.Time {
	switch l := t.Loop; {
	case l == nil:
		return time.Time{}
	case t.Turn == nil && !l.Next.IsZero() && l.Next.Before(l.Ends):
		return l.Next
	default:
		return l.Ends
	}
}

// talkMove is one application of a chat's rules.
type talkMove struct {
	Talk
	at      time.Time
	actions []Action
}

func (m *talkMove) say(tone Tone, format string, args ...any) {
	m.actions = append(m.actions, Say{Tone: tone, Text: fmt.Sprintf(format, args...)})
}

func (m *talkMove) apply(e Event) error {
	switch e := e.(type) {
	case Typed:
		if len(m.Queue) >= maxQueue {
			return Refused("%d messages are waiting already; let the agent catch up, or drop them with /stop", maxQueue)
		}
		m.Queue = append(m.Queue, e.Text)
		return needText("message", e.Text, MaxMessage)
	case Repeat:
		m.repeat(e)
	case EndLoop:
		m.end(e.Why)
	case Stop:
		m.stop()
	case Wakeup:
		return m.wakeup(e)
	case Answered:
		m.answered(e.Result)
	}
	return nil
}

// dispatch begins the next turn, if one may begin. The person's messages go first.
func (m *talkMove) dispatch() {
	switch l := m.Loop; {
	case m.Turn != nil:
		return
	case len(m.Queue) > 0:
		m.Turn, m.Queue = &Message{Text: m.Queue[0]}, m.Queue[1:]
	case l != nil && !l.Next.IsZero() && !l.Next.After(m.at):
		l.Ticks++
		l.ticking, l.Next, l.delay, l.Reason = true, time.Time{}, 0, ""
		m.Turn = &Message{Text: l.Prompt, Tick: l.Ticks, SelfPaced: l.Every == 0}
	default:
		return
	}
	m.actions = append(m.actions, Begin{})
}

func (m *talkMove) repeat(e Repeat) {
	verb := "started"
	if m.Loop != nil {
		verb = "replaced"
	}
	m.Loop = &ChatLoop{Prompt: e.Order.Prompt, Every: e.Order.Every, Ends: e.Order.Ends, Next: m.at, ground: e.Ground}
	m.say(Info, "Loop %s, %s. It ends %s, or with /loop stop.", verb, m.Loop.Cadence(), m.Loop.ending(m.at))
}

func (m *talkMove) end(why string) {
	if m.Loop != nil {
		m.say(Info, "Loop ended after %s: %s", Count(m.Loop.Ticks, "tick"), sentence(why))
		m.Loop = nil
	}
}

func (m *talkMove) pause(why string) {
	if l := m.Loop; l != nil && l.Paused == "" {
		l.Paused, l.Next = why, time.Time{}
		m.say(Warn, "Loop paused: %s A new /loop starts it again.", sentence(why))
	}
}

func (m *talkMove) stop() {
	m.end("it was stopped")
	if len(m.Queue) > 0 {
		m.say(Info, "Dropped %s.", Count(len(m.Queue), "queued message"))
		m.Queue = nil
	}
	if m.Turn != nil {
		m.Turn.Stopped = true
		m.actions = append(m.actions, Cancel{})
	}
}

func (m *talkMove) wakeup(e Wakeup) error {
	reason := Clip(strings.TrimSpace(e.Reason), 300)
	switch l := m.Loop; {
	case l == nil, m.Turn == nil, m.Turn.Stopped, m.Turn.Tick > 0 && !l.ticking:
		return Refused("this turn has no loop to schedule or cancel; only the person can start one, with /loop")
	case e.Cancel && reason == "":
		m.end("the agent ended it")
	case e.Cancel:
		m.end("the agent ended it: " + reason)
	case l.Paused != "":
		return Refused("the loop is paused, and only the person can start it again")
	case l.Every != 0:
		return Refused("the loop repeats %s by itself; you can only end it, with cancel", l.Cadence())
	case !l.ticking:
		return Refused("the next tick can only be chosen during a tick; you can end the loop, with cancel")
	case e.Seconds <= 0:
		return Invalid("delay_seconds", "give the seconds until the next tick, from 60 to 3600, or set cancel to end the loop")
	default:
		l.delay, l.Reason = WakeupDelay(e.Seconds), reason
	}
	return nil
}

func (m *talkMove) answered(r Result) {
	turn, l := m.Turn, m.Loop
	m.Turn = nil
	ticked := l != nil && l.ticking
	if ticked {
		l.ticking = false
	}
	switch {
	case turn == nil:
	case turn.Stopped:
		m.say(Info, "Stopped.")
	case r.End == EndLogin:
		m.say(Bad, "%s", r.Error)
		m.end("the agent is signed out")
	case r.End != EndFinished:
		m.say(Bad, "%s", r.Error)
		m.pause("a turn failed: " + Title(r.Error, 200))
	case ticked && l.Paused == "":
		m.schedule(r.Reply)
	}
}

// schedule follows a tick that went well. The delay counts from now, so however
// late the tick was, no backlog forms.
func (m *talkMove) schedule(reply string) {
	l := m.Loop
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
	m.say(Info, "%s", sentence(strings.TrimSuffix(fmt.Sprintf("Next tick in %s: %s", Duration(l.delay), l.Reason), ": ")))
}
