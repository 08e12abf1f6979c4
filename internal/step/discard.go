package step

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rondo/rondo/internal/workspace"
)

// Remove deletes a loop's workspaces and trees, once its steps have ended. The
// error names what is left.
func (l *Local) Remove(loopID string) error {
	if err := checkID(loopID); err != nil {
		return err
	}
	l.Rest(loopID)
	return errors.Join(l.removeTemps(loopID), workspace.Remove(filepath.Join(l.home.Trees(), loopID)),
		workspace.Remove(filepath.Join(l.home.Trash(), loopID)))
}

// Discard is Remove, but moves the folders to the trash and deletes them in the background,
// since a large project's can take half a minute. What that leaves is for pruning to remove.
func (l *Local) Discard(loopID string) error {
	if err := checkID(loopID); err != nil {
		return err
	}
	l.Rest(loopID)
	trash := filepath.Join(l.home.Trash(), loopID)
	if os.MkdirAll(l.home.Trash(), 0o700) != nil || os.Rename(filepath.Join(l.home.Trees(), loopID), trash) != nil {
		return l.Remove(loopID)
	}
	go func() { _ = workspace.Remove(trash) }()
	return l.removeTemps(loopID)
}

func (l *Local) removeTemps(loopID string) (err error) {
	for _, name := range workdirNames {
		err = errors.Join(err, workspace.Remove(l.host.Temp(l.folder(loopID, name))))
	}
	return err
}

// discardInside takes a path out of the workdir at once, and deletes it in the background. It
// refuses one that leads through a link, since it runs outside the sandbox.
func (w *workdir) discardInside(name string) error {
	top, err := filepath.EvalSymlinks(w.dir)
	if err != nil {
		return err
	}
	path := filepath.Join(top, name)
	if parent, _ := filepath.EvalSymlinks(filepath.Dir(path)); parent != filepath.Dir(path) {
		return fmt.Errorf("%s is not a folder", filepath.Dir(name))
	}
	trash := w.installs.home.MoveToTrash(path)
	if trash == path {
		return workspace.Remove(path)
	}
	go func() { _ = workspace.Remove(trash) }()
	return nil
}

// EmptyTrash finishes the deletions that an earlier process had begun when it stopped.
func (l *Local) EmptyTrash() (errs []error) {
	entries, _ := os.ReadDir(l.home.Trash())
	for _, entry := range entries {
		if err := workspace.Remove(filepath.Join(l.home.Trash(), entry.Name())); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}
