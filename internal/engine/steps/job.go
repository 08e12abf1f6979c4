package steps

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/rondo/rondo/internal/destination"
	"github.com/rondo/rondo/internal/engine/machine"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/token"
)

// Job is a step to perform, with its loop as it was when the step was ordered.
type Job struct {
	loop.Loop
	Machine *machine.Machine
	// CallerEnv is the environment of the caller who started the loop, if there was one.
	CallerEnv []string
	// Rejoin is set for a step that an earlier server began.
	Rejoin bool
	// Destination passes a run's destination from step to step. It is never
	// stored, since its variables may be secret.
	Destination *atomic.Pointer[destination.Destination]
	// FlushBranch returns once no move of the loop's branch is pending.
	FlushBranch func()
	Spawner     Spawner
	// AwaitLandingTurn returns once no other loop is landing on the same branch.
	AwaitLandingTurn func(context.Context) error
}

// Spawner starts and closes child loops.
type Spawner interface {
	// NameTaken reports whether a loop of the project has the name.
	NameTaken(project, name string) bool
	// Start queues a new goal loop as a child of parent.
	Start(ctx context.Context, parent loop.Loop, spec spec.Spec) (loop.Child, error)
	// Add stores a task's loop that its list has made, and applies its first event.
	Add(task loop.Loop, callerEnv []string, first loop.Event) error
	// Loop returns the loop with an id, and false if there is none.
	Loop(id string) (loop.Loop, bool)
	// Tell applies an event to a child. That it has moved on, and refuses the event, is no error.
	Tell(id string, callerEnv []string, event loop.Event) error
	// LandRun starts the child that lands a run's changes, in the way that parent's settings name.
	LandRun(ctx context.Context, parent loop.Loop, run loop.Run) (loop.Child, error)
	// Close stops a child, and ends it without landing.
	Close(ctx context.Context, id, why string) error
}

// StepID names the step among those of all loops.
func (j Job) StepID() string { return j.ID + "." + j.ActiveStep.ID }

// Ended is the event for a step that has no result but how it ended.
func (j Job) Ended(end loop.End, err error) loop.Event {
	r := loop.Result{End: end}
	if err != nil {
		r.Error, r.Next = err.Error(), fault.NextAfter(err)
	}
	return loop.Finished{About: j.about(), Result: r}
}

func (j Job) about() loop.About { return loop.About{Step: j.ActiveStep.ID} }

func (j Job) project(ctx context.Context) (project.Project, error) {
	return j.Machine.Project(ctx, j.Loop, j.CallerEnv)
}

// New fills in what every step of a loop has.
func New(l loop.Loop, id, commit string) step.Step {
	return step.Step{
		ID:         id,
		Loop:       l.ID,
		Project:    l.Project,
		Commit:     commit,
		Root:       commit,
		Folder:     l.Spec.Folder,
		Permission: l.Spec.Permission,
		Setup:      l.Spec.Setup,
		NoSetup:    l.Spec.NoSetup,
		SetupTime:  l.Spec.CheckTimeout.Std(),
		Copy:       l.Spec.Copy,
		Writable:   l.Spec.Writable,
		With:       l.Spec.With,
	}
}

// baseStep fills in what every step for an executor has, and the Turn of one that has a role.
func (j Job) baseStep() (s step.Step, err error) {
	s = New(j.Loop, j.StepID(), j.ActiveStep.Commit)
	s.Pool = j.Spec.Pool
	s.Rejoin = j.Rejoin
	s.With = slices.Concat(s.With, j.Machine.Settings().With) // A worker does not read the server's config.yaml.
	if err := machine.RequireProject(j.Loop); err != nil {
		return s, err
	}
	s.Env, err = j.Machine.Environment(j.Loop, j.CallerEnv)
	// A step that is only being saved must not fail for want of an env_file.
	if err != nil && !j.Rejoin {
		return s, err
	}
	role := j.ActiveStep.Kind.Role()
	s.Token = j.Machine.Key.Mint(token.Claim{Role: role, Loop: j.ID, Step: j.ActiveStep.ID})
	if role == "" {
		return s, nil
	}
	s.Turn, err = j.baseTurn(role)
	return s, err
}

func (j Job) baseTurn(role spec.Role) (t *step.Turn, err error) {
	settings := j.Machine.Settings()
	t = &step.Turn{
		Role:          role,
		Profile:       cmp.Or(j.ActiveStep.Profile, j.Spec.ProfileFor(role)),
		Number:        j.ActiveStep.Number,
		Allow:         j.Spec.Allow,
		AllowOverage:  settings.AllowOverage,
		LimitPatterns: settings.LimitPatterns,
		Ref:           j.Refs() + j.ActiveStep.ID,
	}
	if j.Spec.Silence != nil {
		t.Silence = j.Spec.Silence.Std()
	}
	t.Profile.Agent, err = settings.Command(t.Profile.Agent)
	return t, err
}
