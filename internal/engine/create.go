package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/project"
)

// Then says what becomes of a new goal loop.
type Then string

// The choices. The default is to start it.
const (
	ThenStart Then = "start"
	ThenQueue Then = "queue"
	ThenDraft Then = "draft"
)

// Creation asks for a new loop.
type Creation struct {
	// Dir is a folder of the project.
	Dir  string    `json:"dir"`
	Spec loop.Spec `json:"spec"`
	Then Then      `json:"then,omitempty"`
	Env  []string  `json:"env,omitempty"`

	// guard is the loop that asks for this one as its repair.
	guard *loop.Loop
}

// Created is a new loop, with what was decided for it.
type Created struct {
	View loop.View `json:"loop"`
	// From says where its work starts.
	From string `json:"from,omitempty"`
	// Hidden and Locked list files.
	Hidden []string `json:"hidden,omitempty"`
	Locked []string `json:"locked,omitempty"`
	// Remarks are choices made for the person; Warnings want their attention.
	Remarks  []string `json:"remarks,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// nameLength is where a name made from a goal is cut.
const nameLength = 40

// Create saves a new loop. Whatever can be refused is refused before anything is stored.
func (e *Engine) Create(ctx context.Context, by string, c Creation) (Created, error) {
	var made Created
	spec, caller := c.Spec, Caller{Name: by, Env: c.Env}
	spec.Name = cmp.Or(strings.TrimSpace(spec.Name), loop.Title(spec.Text, nameLength))
	if spec.Name == "" && spec.Guards() {
		spec.Name = loop.Title("Keep "+spec.Check[0].Run, nameLength)
	}
	if err := spec.Validate(); err != nil {
		return made, err
	}
	if spec.Name == "" {
		return made, loop.Invalid("goal", "cannot be empty")
	}
	maker := cmp.Or(c.guard, &loop.Loop{})
	env, err := e.environment(*maker, c.Env)
	if err != nil {
		return made, err
	}
	p, err := project.Find(ctx, c.Dir)
	if err != nil {
		return made, err
	}
	p.Env = env
	if err := e.catchUp(ctx, p, spec, &made); err != nil {
		return made, err
	}
	if spec, err = e.cast(spec, p, &made); err != nil {
		return made, err
	}
	if dir, err := filepath.EvalSymlinks(c.Dir); err == nil && strings.HasPrefix(dir, p.Dir+"/") {
		made.Remarks = append(made.Remarks, fmt.Sprintf("Commands and patterns start from the project's top folder, not from %s.", dir[len(p.Dir)+1:]))
	}

	l := loop.New(strings.ToLower(rand.Text()[:12]), loop.Slug(spec.Name), p.Root, spec, time.Now().Round(0))
	l.Path, l.Repairs = proc.Getenv(env, "PATH"), maker.ID
	var first loop.Event
	if l.Scheduled != nil {
		first, err = e.foundSchedule(ctx, p, &l, &made)
	} else {
		first, err = e.foundGoal(ctx, p, &l, c.Then, &made)
	}
	if err != nil {
		return made, err
	}
	l, err = e.add(ctx, p, l, caller, first)
	made.View = l.View()
	return made, err
}

// foundGoal fixes where a new goal loop starts, and returns its first event.
func (e *Engine) foundGoal(ctx context.Context, p project.Project, l *loop.Loop, then Then, made *Created) (loop.Event, error) {
	if then != ThenDraft {
		if err := l.Spec.Ready(); err != nil {
			return nil, err
		}
	}
	origin, err := firstOrigin(ctx, p, l.Spec)
	if err != nil {
		return nil, err
	}
	l.Spec.From, l.Goal.Origin, l.Goal.Start = origin.Branch, origin, origin
	// Each of these two reads every path of the project.
	var looking errgroup.Group
	var uncommitted []string
	looking.Go(func() (err error) {
		uncommitted, err = leftOut(ctx, p, l.Spec, origin)
		return err
	})
	sealing, err := plan(ctx, p, *l, origin, made)
	err = cmp.Or(looking.Wait(), err)
	made.Warnings = append(made.Warnings, uncommitted...)
	switch {
	case err != nil:
		return nil, err
	case then == ThenDraft:
		return nil, nil
	case then == ThenQueue:
		return loop.Enqueue{}, nil
	case then == ThenStart, then == "":
		return loop.Start{Sealing: &sealing}, nil
	}
	return nil, loop.Invalid("then", "there is no choice called %q", then).Among(string(ThenStart), string(ThenQueue), string(ThenDraft))
}

// add stores a loop together with its first event, if it has one.
func (e *Engine) add(ctx context.Context, p project.Project, l loop.Loop, by Caller, first loop.Event) (loop.Loop, error) {
	e.creating.Lock()
	defer e.creating.Unlock()
	l.Slug = e.freeSlug(l)
	if err := e.nameFree(l); err != nil {
		return l, err
	}
	if taken, err := p.BranchExists(ctx, l.Branch()); err != nil {
		return l, err
	} else if taken {
		return l, loop.Invalid("name", "the branch %s exists already; delete it, or choose another name with --name", l.Branch())
	}
	if g := l.Goal; g != nil && g.Origin.Pinned() {
		if err := p.SetRef(ctx, l.Refs()+"origin", g.Origin.Commit); err != nil {
			return l, err
		}
	}

	en, in := &entry{}, e.input(by, first)
	en.state.Store(new(l))
	var actions []loop.Action
	if first != nil {
		var err error
		if l, actions, err = loop.Next(l, in); err != nil {
			return l, err
		}
	}
	// It is listed before its first step starts, since that step's tools look for it.
	en.mu.Lock()
	defer en.mu.Unlock()
	e.list(l.ID, en)
	err := e.commit(en, by, in, l, actions)
	if en.removed = err != nil; en.removed {
		e.list(l.ID, nil)
	}
	return l, err
}
