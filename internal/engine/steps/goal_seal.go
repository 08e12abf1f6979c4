package steps

import (
	"context"
	"slices"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/toolchain"
)

// OriginAt returns the origin of a loop that starts from a branch or a commit.
func OriginAt(ctx context.Context, p project.Project, from string) (loop.Origin, error) {
	source, err := p.Resolve(ctx, from)
	if err != nil {
		return loop.Origin{}, err
	}
	tree, err := p.Repo().Tree(ctx, source.Commit)
	return loop.Origin{Branch: source.Name, Base: source.Commit, Commit: source.Commit, Tree: tree}, err
}

// PresentOrigin is where a loop started, or where it would start now.
func PresentOrigin(ctx context.Context, p project.Project, l loop.Loop) (loop.Origin, error) {
	if g := l.Goal; g.Started || g.Origin.Pinned() {
		return g.Origin, nil
	}
	return OriginAt(ctx, p, l.Spec.From)
}

// SealPlan is how a loop is sealed, with what the person should know of that.
type SealPlan struct {
	Sealing loop.Sealing
	// Hidden and Locked list files.
	Hidden, Locked []string
	Warnings       []string
}

// PlanSeal works out how a loop is sealed at an origin.
func PlanSeal(ctx context.Context, p project.Project, l loop.Loop, origin loop.Origin) (SealPlan, error) {
	found, err := FindTestCommand(ctx, p, l.Spec, origin.Commit)
	if err != nil {
		return SealPlan{}, err
	}
	planned, err := seal.Plan(ctx, p, origin.Commit, withCheck(l.Spec, found))
	if err != nil {
		return SealPlan{}, err
	}
	sealing := loop.Sealing{
		Origin:      origin,
		Seal:        planned.Seal,
		Installs:    inferInstalls(l.Spec, planned.Files),
		TestCommand: found,
		Submodules:  slices.Contains(planned.Files, ".gitmodules"),
	}
	if origin.Pinned() {
		sealing.GoalTests, err = testsSince(ctx, p, origin)
		if err != nil {
			return SealPlan{}, err
		}
	}
	return SealPlan{Sealing: sealing, Hidden: planned.Hidden, Locked: planned.Locked, Warnings: planned.Warnings}, nil
}

// testsSince returns the test files that an origin has on top of its base.
func testsSince(ctx context.Context, p project.Project, origin loop.Origin) ([]string, error) {
	changes, err := p.Repo().Changes(ctx, origin.Base, origin.Commit)
	if err != nil {
		return nil, err
	}
	return seal.LookLikeTests(ctx, git.Paths(git.NewSides(changes)))
}

// maxManifest bounds what is read of a file that may say how to run the tests.
const maxManifest = 1 << 20

// FindTestCommand returns the project's own test command, for a goal loop that was given no check.
func FindTestCommand(ctx context.Context, p project.Project, settings spec.Spec, commit string) (string, error) {
	if settings.Kind != spec.KindGoal || len(settings.Check) > 0 {
		return "", nil
	}
	files, err := p.Files(ctx, commit)
	if err != nil {
		return "", err
	}
	read := func(path string) []byte {
		// A file that cannot be read, such as a submodule, says nothing of the tests.
		content, _ := p.Repo().ReadBlob(ctx, git.Entry{ID: commit + ":" + path, Mode: git.ModeFile, Path: path}, maxManifest)
		return content
	}
	return toolchain.TestCommand(files, read, settings.Folder, p.Env), ctx.Err()
}

// withCheck adds the check that was found, if any, so that it is sealed like a given one.
func withCheck(settings spec.Spec, found string) spec.Spec {
	if found != "" {
		settings.Check = append([]spec.Command{{Run: found}}, settings.Check...)
	}
	return settings
}

func installsAt(ctx context.Context, p project.Project, spec spec.Spec, commit string) ([]loop.Install, error) {
	files, err := p.Files(ctx, commit)
	return inferInstalls(spec, files), err
}

// inferInstalls returns the installs that stand in for setup steps, if a loop has none.
func inferInstalls(spec spec.Spec, files []string) []loop.Install {
	if len(spec.Setup) > 0 || spec.NoSetup {
		return nil
	}
	return toolchain.InstallsFor(slices.Values(files), spec.Folder)
}

// sealGoal seals a loop: at its start, and again when its checks change.
func sealGoal(ctx context.Context, j Job) (loop.Event, error) {
	p, err := j.project(ctx)
	if err != nil {
		return nil, err
	}
	if j.Goal.Started {
		return reseal(ctx, p, j)
	}
	origin, err := PresentOrigin(ctx, p, j.Loop)
	if err != nil {
		return nil, err
	}
	plan, err := PlanSeal(ctx, p, j.Loop, origin)
	return loop.Sealed{About: j.about(), Sealing: plan.Sealing}, err
}

func reseal(ctx context.Context, p project.Project, j Job) (_ loop.Event, err error) {
	sealing := j.Goal.Sealing
	if sealing.TestCommand == "" {
		sealing.TestCommand, err = FindTestCommand(ctx, p, j.Spec, sealing.Seal.Originals)
		if err != nil {
			return nil, err
		}
	}
	sealing.Seal, err = seal.Relock(ctx, p, j.Goal.Seal, withCheck(j.Spec, sealing.TestCommand))
	if err != nil {
		return nil, err
	}
	sealing.Installs, err = installsAt(ctx, p, j.Spec, j.Commit)
	return loop.Sealed{About: j.about(), Sealing: sealing}, err
}

func sealChecks(l loop.Loop) seal.Checks {
	checks := seal.Checks{Folder: l.Spec.Folder}
	for _, c := range l.Goal.Commands() {
		checks.List = append(checks.List, seal.Check{Run: c.Command.Run, Counted: c.Baseline.Counted})
	}
	return checks
}

// WithOriginalTests returns a loop's work with the original tests put back, for
// a person who refuses its test changes.
func WithOriginalTests(ctx context.Context, p project.Project, l loop.Loop) (loop.Restoration, error) {
	commit, err := seal.Refuse(ctx, p.Repo(), l.Commit, l.Goal.Seal, sealChecks(l))
	if err != nil {
		return loop.Restoration{}, err
	}
	tree, err := p.Repo().Tree(ctx, commit)
	if err != nil {
		return loop.Restoration{}, err
	}
	return loop.Restoration{On: l.Commit, Commit: commit, Tree: tree}, Pin(ctx, p, l, commit)
}
