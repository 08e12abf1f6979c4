package chat

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/project"
)

// Opening asks for a chat: a new one in the project, unless ID, Run or Prepare is set.
type Opening struct {
	// Dir is a folder of the project.
	Dir string `json:"dir,omitempty"`
	// ID is a saved chat to resume.
	ID string `json:"id,omitempty"`
	// Run is NAME or NAME:N, for the follow-up on a finished run.
	Run string `json:"run,omitempty"`
	// Prepare names a draft whose preparation to begin or to join.
	Prepare string `json:"prepare,omitempty"`
	Settings
	// Env, as NAME=value pairs, is what the agent runs with until the chat closes.
	Env []string `json:"env,omitempty"`
}

// Opened is a chat whose agent is ready.
type Opened struct {
	Chat View `json:"chat"`
	// Cursor is where to start watching, to see only what is new.
	Cursor int64 `json:"cursor"`
	// Warnings want the person's attention.
	Warnings []string `json:"warnings,omitempty"`
}

// Open makes or resumes a chat, and starts its agent.
func (cs *Chats) Open(ctx context.Context, o Opening) (Opened, error) {
	switch {
	case o.ID != "":
		return cs.enter(ctx, Ref{o.ID}, o, nil)
	case o.Run != "":
		return cs.followUp(ctx, o)
	case o.Prepare != "":
		return cs.prepare(ctx, o)
	}
	p, err := project.Find(ctx, o.Dir)
	if err != nil {
		return Opened{}, err
	}
	c := loop.Chat{Kind: loop.ProjectChat, Project: p.Root, Dir: p.Dir, Permission: loop.Ask}
	if c.Profile, err = cs.defaultProfile(p, o); err != nil {
		return Opened{}, err
	}
	o.Profile = loop.Profile{}
	return cs.found(ctx, c, o, nil)
}

func (cs *Chats) defaultProfile(p project.Project, o Opening) (loop.Profile, error) {
	settings, err := cs.engine.Config.Current()
	if err != nil {
		return loop.Profile{}, err
	}
	roles, err := settings.Project(p.Root)
	if err != nil {
		return loop.Profile{}, err
	}
	profile := settings.Resolve(loop.RoleChat, loop.Spec{Profile: o.Profile}, roles)
	if profile.Agent != "" {
		return profile, nil
	}
	env, err := cs.engine.Environment("", o.Env)
	if err != nil {
		return profile, err
	}
	first, err := registry.First(env)
	profile.Agent = first.Name
	return profile, err
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }

// found makes a chat and enters it. One that cannot start is not kept.
func (cs *Chats) found(ctx context.Context, c loop.Chat, o Opening, begin func(*room, *Opened) error) (Opened, error) {
	now := time.Now().Round(0)
	c.ID, c.Created, c.Updated = newID(), now, now
	cs.mu.Lock()
	cs.rooms[c.ID] = cs.newRoom(c)
	cs.mu.Unlock()
	opened, err := cs.enter(ctx, Ref{c.ID}, o, begin)
	if err != nil {
		if _, failed := cs.Delete(Ref{c.ID}); failed != nil {
			err = errors.Join(err, failed)
		}
	}
	return opened, err
}

// enter opens a chat with the settings asked for, and then calls begin, if given.
func (cs *Chats) enter(ctx context.Context, ref Ref, o Opening, begin func(*room, *Opened) error) (opened Opened, err error) {
	edit := func(c *loop.Chat) {
		o.layOver(c)
		c.Path = cmp.Or(proc.Getenv(o.Env, "PATH"), c.Path)
	}
	opened.Chat, err = cs.act(ref, func(r *room) (err error) {
		_, wasOpen := r.present()
		if opened.Cursor, err = r.end(); err != nil {
			return err
		}
		if err := r.open(ctx, o.Env); err != nil {
			return err
		}
		if err := r.change(ctx, edit); err != nil {
			if wasOpen == nil {
				r.report(r.close(""))
			}
			return err
		}
		c, v := r.present()
		if v.loan != nil {
			opened.Warnings = v.loan.Warnings
		}
		if a, err := cs.engine.Agent(c.Agent); err == nil && a.Billing(v.env) != "" {
			opened.Warnings = append(opened.Warnings, a.Billing(v.env))
		}
		if begin == nil {
			return nil
		}
		return begin(r, &opened)
	})
	return opened, err
}
