package ops

import (
	"cmp"
	"context"
	"crypto/rand"
	"path"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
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
	Spec spec.Spec `json:"spec"`
	Then Then      `json:"then,omitempty"`
	Env  []string  `json:"env,omitempty"`
	// Paused saves a scheduled loop switched off.
	Paused bool `json:"paused,omitempty"`

	// parent is the loop that asks for this one as its child.
	parent *loop.Loop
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
func (o *Ops) Create(ctx context.Context, by string, c Creation) (Created, error) {
	var made Created
	settings, caller := describeRequest(c.Spec), Caller{Name: by, Env: c.Env}
	list, err := o.readList(ctx, c.Dir, &settings, &made)
	if err != nil {
		return made, err
	}
	generated := strings.TrimSpace(settings.Name) == ""
	settings.Name = cmp.Or(strings.TrimSpace(settings.Name), text.Title(settings.Text, nameLength))
	if settings.Name == "" && settings.Guards() {
		settings.Name = text.Title("Keep "+settings.Check[0].Run, nameLength)
	}
	if err := settings.Validate(); err != nil {
		return made, err
	}
	if settings.Name == "" {
		return made, fault.Invalid("goal", "cannot be empty")
	}
	parent := cmp.Or(c.parent, &loop.Loop{})
	env, err := o.machine.Environment(*parent, c.Env)
	if err != nil {
		return made, err
	}
	p, err := project.Find(ctx, c.Dir)
	if err != nil {
		return made, err
	}
	p.Env = env
	if err := o.catchUp(ctx, p, settings, &made); err != nil {
		return made, err
	}
	settings, err = o.chooseAgents(settings, p, &made)
	if err != nil {
		return made, err
	}
	if err := o.trySandboxFirst(ctx, settings, env, &made); err != nil {
		return made, err
	}
	if len(c.Spec.Fallback) == 0 && c.parent == nil {
		settings.Fallback = o.usualFallbacks(settings, env, &made)
	}
	if len(settings.Fallback) > 0 {
		made.Remarks = append(made.Remarks, "At a usage limit it goes on with "+text.Clip(strings.Join(settings.Fallback, ", then "), 120)+".")
	}
	if settings.Folder == "" && (settings.Kind != spec.KindScheduled || settings.Guards()) {
		settings.Folder, err = startingFolder(ctx, p, c.Dir, settings)
		if err != nil {
			return made, err
		}
	}
	settings.Folder = strings.TrimPrefix(path.Clean("/"+settings.Folder), "/")
	if settings.Folder != "" {
		made.Remarks = append(made.Remarks, "The agent and the checks work in "+settings.Folder+"; --folder . is the whole project.")
	}

	l := newLoop(p, settings, parent.ID)
	if short := text.ShortSlug(settings.Name); generated && short != l.Slug {
		l.LongSlug = l.Slug
		l.Slug = short
	}
	var first loop.Event
	if l.Scheduled != nil {
		if c.Paused {
			l.State = loop.Paused
		}
		first, err = o.completeSchedule(ctx, p, &l, &made)
	} else {
		l.Goal.List = list
		first, err = completeGoal(ctx, p, &l, c.Then, &made)
	}
	if err == nil {
		l, err = o.add(ctx, p, l, caller, first)
	}
	if err != nil && settings.PR != nil {
		_ = p.DeleteRefs(ctx, l.Refs()) // They hold what was fetched for a loop that is not made.
	}
	if err != nil {
		return made, err
	}
	made.View = o.view(l)
	return made, err
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

func newLoop(p project.Project, settings spec.Spec, parentID string) loop.Loop {
	l := loop.New(newID(), text.Slug(settings.Name), p.Root, settings, time.Now().Round(0))
	l.Path = proc.Getenv(p.Env, "PATH")
	l.Parent = parentID
	return l
}

// add claims a name and a branch for a loop, and hands it to the engine.
func (o *Ops) add(ctx context.Context, p project.Project, l loop.Loop, by Caller, first loop.Event) (loop.Loop, error) {
	o.namesMu.Lock()
	defer o.namesMu.Unlock()
	l.Slug = o.freeSlug(l.Project, l.Slug)
	if l.LongSlug != "" {
		l.LongSlug = o.freeSlug(l.Project, l.LongSlug)
	}
	if err := cmp.Or(o.requestFree(l), o.nameFree(l)); err != nil {
		return l, err
	}
	if taken, err := p.BranchExists(ctx, l.Branch()); err != nil {
		return l, err
	} else if taken {
		return l, fault.Invalid("name", "the branch %s exists already; delete it, or choose another name", l.Branch())
	}
	if g := l.Goal; g != nil && g.Origin.Pinned() {
		if err := p.SetRef(ctx, l.Refs()+"origin", g.Origin.Commit); err != nil {
			return l, err
		}
	}
	return o.engine.Add(l, by, first)
}
