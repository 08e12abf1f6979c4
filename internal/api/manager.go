package api

import (
	"cmp"

	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
)

// manager is an agent that acts on the loops of one project, with a chat's rights.
type manager struct {
	call
	chat rules.Chat
}

// byAgent is who a loop's events say acted.
var byAgent = ops.Caller{Name: "an agent"}

// managesLoops admits a project chat, and the person's own agent, which has their token.
func managesLoops(c call) bool {
	chat, open := c.Chats.Holder(c.Claim)
	return c.Name != "" || open && chat.ManagesLoops()
}

func defineLoopTool[In, Out any](name, description string, do func(manager, In) (Out, error)) None {
	return defineTool(name, description, managesLoops, func(c call, in In) (out Out, err error) {
		chat, _ := c.Chats.Holder(c.Claim)
		if c.Name != "" {
			chat = rules.Chat{Permission: spec.Edits, Path: c.Path}
			chat.Project, err = rootOf(c)
		} else {
			err = c.Chats.Vet(c.Claim)
		}
		if err == nil {
			out, err = do(manager{c, chat}, in)
		}
		return out, err
	})
}

// defineChangeTool is defineLoopTool for a tool that does more than look.
func defineChangeTool[In, Out any](name, description string, do func(manager, In) (Out, error)) None {
	return defineLoopTool(name, description, func(m manager, in In) (out Out, err error) {
		if err := m.chat.MayAct(); err != nil {
			return out, err
		}
		return do(m, in)
	})
}

func rootOf(c call) (string, error) {
	if c.Dir == "" {
		return "", fault.Invalid("dir", "name a folder of the project")
	}
	p, err := project.Find(c, c.Dir)
	return p.Root, err
}

// scheduled finds a scheduled loop of the project. Goal loops are the person's to steer.
func (m manager) scheduled(name string) (loop.Loop, ops.Ref, error) {
	id, err := m.Ops.Resolve(ops.Ref{Dir: m.chat.Project, Name: name})
	found := m.Ops.Loops(func(l *loop.Loop) bool { return l.ID == id && l.Project == m.chat.Project })
	switch {
	case err != nil:
		return loop.Loop{}, ops.Ref{}, err
	case len(found) == 0:
		return loop.Loop{}, ops.Ref{}, fault.NotFound("this project has no loop called %q", name)
	case found[0].Scheduled == nil:
		return loop.Loop{}, ops.Ref{}, fault.Forbidden("%s is a goal loop, which only the person can steer", found[0].Slug)
	}
	return *found[0], ops.Ref{Name: id}, nil
}

// send passes an event to a scheduled loop, if the right to do so holds.
func (m manager) send(name string, act rules.Act, event loop.Event) (loopBrief, error) {
	l, ref, err := m.scheduled(name)
	if err == nil && act != rules.Pause {
		err = m.chat.MayStart(l)
	}
	if err == nil {
		err = m.consent(act, l, l.Spec)
	}
	if err != nil {
		return loopBrief{}, err
	}
	v, err := m.Ops.Send(ref, byAgent, event)
	return briefOf(v), err
}

func (m manager) mayCreate(s spec.Spec) error {
	present := m.Ops.Loops(func(l *loop.Loop) bool { return l.Project == m.chat.Project && rules.CountsTowardLimit(*l, s.Kind) })
	return m.chat.MayCreate(s, len(present))
}

func (m manager) create(s spec.Spec, then ops.Then) (loopBrief, error) {
	env, err := m.Ops.Environment(m.chat.Path, nil)
	if err == nil {
		err = m.mayCreate(s)
	}
	if err == nil {
		err = m.consent(rules.Create, loop.Loop{}, s)
	}
	if err != nil {
		return loopBrief{}, err
	}
	// The loops are counted again, since the lock cannot be held while the person decides.
	m.adding.Lock()
	defer m.adding.Unlock()
	if err := m.mayCreate(s); err != nil {
		return loopBrief{}, err
	}
	made, err := m.Ops.Create(m, byAgent.Name, ops.Creation{Dir: cmp.Or(m.chat.Dir, m.chat.Project), Spec: s, Then: then, Env: env})
	return briefOf(made.View, made.Warnings...), err
}
