package machine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/project"
)

// Project opens a loop's repository, for commands that run with its environment.
func (m *Machine) Project(ctx context.Context, l loop.Loop, callerEnv []string) (project.Project, error) {
	// A scheduled loop can go on without its earlier runs.
	p, err := m.findProject(ctx, l, l.Goal != nil)
	if err != nil {
		return p, err
	}
	p.Env, err = m.Environment(l, callerEnv)
	return p, err
}

// RequireProject refuses a loop whose project has been moved or deleted.
func RequireProject(l loop.Loop) error {
	if _, err := os.Stat(l.Project); errors.Is(err, fs.ErrNotExist) {
		return fault.Refused("the project is no longer at %s", l.Project).
			Then(next.Relocate.To("Move it back, or attach the loop from its new folder or a new clone").On(l.Slug))
	}
	return nil
}

// RequireWork also refuses a loop whose project lacks its commits, as a new clone does.
func (m *Machine) RequireWork(ctx context.Context, l loop.Loop) error {
	_, err := m.findProject(ctx, l, true)
	return err
}

func (m *Machine) findProject(ctx context.Context, l loop.Loop, withWork bool) (project.Project, error) {
	if err := RequireProject(l); err != nil {
		return project.Project{}, err
	}
	p, err := project.Find(ctx, l.Project)
	if err != nil || !withWork || !m.NeedsCommit(l) {
		return p, err
	}
	commit, err := p.Lookup(ctx, l.Commit)
	if err == nil && commit == "" {
		err = fault.Refused("%s lacks the work of %s, as it would if it was cloned again", l.Project, l.Slug).
			Then(next.Relocate.To("Put the work back").On(l.Slug))
	}
	return p, err
}

// NeedsCommit reports whether a loop has work that would be missed. A scheduled
// loop starts each run afresh, so its commit counts only if it can be put back.
func (m *Machine) NeedsCommit(l loop.Loop) bool {
	return l.Commit != "" && l.State != loop.Done && (l.Goal != nil || home.Exists(m.Backup(l)))
}

// Backup is the file that holds a copy of a loop's commits. It is removed with the loop's workspaces.
func (m *Machine) Backup(l loop.Loop) string {
	return filepath.Join(m.Home.Trees(), l.ID, "work.bundle")
}
