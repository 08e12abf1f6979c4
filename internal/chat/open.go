package chat

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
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
		return cs.openWith(ctx, Ref{o.ID}, o, nil)
	case o.Run != "":
		return cs.followUp(ctx, o)
	case o.Prepare != "":
		return cs.prepare(ctx, o)
	}
	p, err := project.Find(ctx, o.Dir)
	if err != nil {
		return Opened{}, err
	}
	c := rules.Chat{Kind: rules.ProjectChat, Project: p.Root, Dir: p.Dir, Permission: spec.Ask}
	c.Profile, err = cs.defaultProfile(p, o)
	if err != nil {
		return Opened{}, err
	}
	o.Profile = spec.Profile{}
	return cs.create(ctx, c, o, nil)
}

func (cs *Chats) defaultProfile(p project.Project, o Opening) (spec.Profile, error) {
	settings, err := cs.machine.Config.Current()
	if err != nil {
		return spec.Profile{}, err
	}
	roles, err := settings.Project(p.Root)
	if err != nil {
		return spec.Profile{}, err
	}
	profile := settings.Resolve(spec.RoleChat, spec.Spec{Profile: o.Profile}, roles)
	if profile.Agent != "" {
		return profile, nil
	}
	env, err := cs.ops.Environment("", o.Env)
	if err != nil {
		return profile, err
	}
	first, err := registry.First(env)
	profile.Agent = first.Name
	return profile, err
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }

// create makes a chat and enters it. One that cannot start is not kept.
func (cs *Chats) create(ctx context.Context, c rules.Chat, o Opening, begin func(*conversation, *Opened) error) (Opened, error) {
	now := time.Now().Round(0)
	c.ID, c.Created, c.Updated = newID(), now, now
	cs.indexMu.Lock()
	cs.conversations[c.ID] = cs.newConversation(c)
	cs.indexMu.Unlock()
	opened, err := cs.openWith(ctx, Ref{c.ID}, o, begin)
	if err != nil {
		if _, failed := cs.Delete(Ref{c.ID}); failed != nil {
			err = errors.Join(err, failed)
		}
	}
	return opened, err
}

// openWith opens a chat with the settings asked for, and then calls begin, if given.
func (cs *Chats) openWith(ctx context.Context, ref Ref, o Opening, begin func(*conversation, *Opened) error) (opened Opened, err error) {
	edit := func(c *rules.Chat) {
		o.applyTo(c)
		c.Path = cmp.Or(proc.Getenv(o.Env, "PATH"), c.Path)
	}
	opened.Chat, err = cs.operate(ref, func(cv *conversation) (err error) {
		_, wasOpen := cv.current()
		opened.Cursor, err = cv.end()
		if err != nil {
			return err
		}
		if err := cv.open(ctx, o.Env); err != nil {
			return err
		}
		if err := cv.change(ctx, edit); err != nil {
			if wasOpen == nil {
				cv.report(cv.close("the chat could not start"))
			}
			return err
		}
		c, v := cv.current()
		defer cv.sayWarnings()
		if a, err := cs.ops.Agent(c.Agent); err == nil && a.Billing(v.env) != "" {
			opened.Warnings = append(opened.Warnings, a.Billing(v.env))
		}
		if begin == nil {
			return nil
		}
		return begin(cv, &opened)
	})
	return opened, err
}
