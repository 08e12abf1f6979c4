package step

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/toolchain"
	"github.com/rondo/rondo/internal/workspace"
)

// MaxNotes is the size past which the end of a notes or memory file is cut off.
const MaxNotes = 64 << 10

// saveTime bounds saving, which goes on after a step is cancelled.
const saveTime = 10 * time.Minute

// startRecord describes the workspace as a turn's agent found it. It is written just before the agent
// starts, so that a later server knows whose work the workspace holds.
type startRecord struct {
	Step string `json:"step"`
	// Commit is what the workspace was brought to.
	Commit string `json:"commit"`
	// Setup is the snapshot taken after the setup steps, if they changed anything.
	Setup string `json:"setup,omitempty"`
	// NoNotes says why the notes file could not be written, if it could not.
	NoNotes string `json:"no_notes,omitempty"`
}

// The files that lie beside a workdir's folder, where no sandbox can write.
const (
	startFile = ".start.json"
	setupFile = ".setup.json"
	aboveFile = ".above.json"
)

func (w *workdir) writeRecord(file string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	// Emptying the file first would have ext4 send it to the disk at once.
	out, err := os.OpenFile(w.dir+file, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = out.Write(content)
	return errors.Join(err, out.Truncate(int64(len(content))), out.Close())
}

// readRecord leaves value alone if the file is missing or torn, which says that what
// it stands for has not happened.
func (w *workdir) readRecord(file string, value any) {
	content, _ := os.ReadFile(w.dir + file)
	_ = json.Unmarshal(content, value)
}

func (w *workdir) removeRecord(file string) { _ = os.Remove(w.dir + file) }

// save adds the workspace's files and notes to a result. Nothing may be running
// there, unless the snapshot is an interim one.
func (w *workdir) save(ctx context.Context, s Step, from startRecord, r loop.Result) (loop.Result, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTime)
	defer cancel()
	if s.reviews() {
		return unchanged(ctx, s, r), nil
	}
	if err := w.openWorkspace(ctx, s); err != nil {
		return r, err
	}
	r.Notes, r.NotesLost = w.notes(s.Turn, from)
	r.Dropped = text.Filled(r.NotesLost)
	if s.Permission == spec.ReadOnly {
		return unchanged(ctx, s, r), nil
	}

	w.synced = nil
	save := workspace.Save{Ref: s.Turn.Ref, Subject: s.Turn.Subject, LeftOut: w.leftOutOf(s)}
	saved, err := w.workspace.Snapshot(ctx, save)
	if err == nil && saved.Commit == "" {
		return unchanged(ctx, s, r), nil
	}
	if err == nil && s.isRun() {
		// No build follows to keep the commits that it left on a detached HEAD. If
		// this fails the next run tries again, before it resets anything.
		held := s
		held.Commit = saved.Commit
		_, _ = w.workspace.Sync(ctx, held.target(), w.leftovers(s))
	}
	if err == nil && from.Setup != "" {
		// What the setup steps wrote never counts as the agent's work.
		saved, err = w.workspace.Since(ctx, from.Setup, saved, from.Commit, save)
	}
	if err != nil {
		return r, fmt.Errorf("the agent's work could not be saved, and stays in its workspace: %w", err)
	}
	r.Commit, r.Tree, r.Dropped = saved.Commit, saved.Tree, append(saved.Dropped, r.Dropped...)
	infers := s.Turn.Role == spec.RoleBuild && len(s.Setup) == 0 && !s.NoSetup
	r.NewLockfiles = infers && !slices.Equal(s.Installs, toolchain.InstallsFor(w.workspace.Paths, s.Folder))
	return r, nil
}

// notes returns the notes file if the agent changed it, and what went wrong.
func (w *workdir) notes(t *Turn, from startRecord) (changed *string, lost string) {
	if t.NotesFile == "" {
		return nil, ""
	}
	if from.NoNotes != "" {
		return nil, fmt.Sprintf("%s was not saved, because it could not be written before the step: %s.", t.NotesFile, from.NoNotes)
	}
	content, cut, err := w.workspace.ReadNotes(t.NotesFile, max(MaxNotes, len(t.Notes)))
	if err != nil {
		return nil, fmt.Sprintf("%s was not saved, because it could not be read: %v.", t.NotesFile, err)
	}
	if cut {
		lost = fmt.Sprintf("%s was not saved past its first %d KiB.", t.NotesFile, MaxNotes>>10)
	}
	if content != t.Notes {
		changed = &content
	}
	return changed, lost
}

// rejoin ends a step that an earlier server started. It goes on when cancelled,
// since there is nothing left to stop and work to save.
func (l *Local) rejoin(ctx context.Context, s Step) (loop.Result, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTime)
	defer cancel()
	r := loop.Result{End: loop.EndInterrupted, Error: "the server died during this step"}
	w, err := l.acquire(ctx, s.Loop, s.workdirName())
	if err != nil {
		return r, err
	}
	defer l.release(w)
	w.closePrestarted()
	var from startRecord
	// Without its record the agent never started, and whatever state the
	// workspace is in is not its doing.
	w.readRecord(startFile, &from)
	if s.Turn == nil || from.Step != s.ID || !home.Exists(w.dir) {
		return unchanged(ctx, s, r), nil
	}
	return w.save(ctx, s, from, r)
}

// leftovers says how to keep what a workspace holds that no step has saved.
func (w *workdir) leftovers(s Step) workspace.Save {
	save := workspace.Save{
		Ref:     "refs/rondo/" + s.Loop + "/left-" + s.ID,
		Subject: "chore: keep what was left in the workspace",
		LeftOut: w.leftOutOf(s),
	}
	if s.Turn != nil && s.Turn.Ref != "" {
		save.Ref = s.Turn.Ref + "-left"
	}
	return save
}

// leftOutOf returns the folder for what a step's snapshots cannot hold. A build carries on the work of the
// one before, so its copies replace the earlier ones. A run does not, so it has a folder of its own.
func (w *workdir) leftOutOf(s Step) string {
	if s.isRun() {
		return filepath.Join(w.leftOut, s.ID)
	}
	return w.leftOut
}

func notStarted(ctx context.Context, s Step, why error) loop.Result {
	return unchanged(ctx, s, loop.Result{End: loop.EndSetup, Error: why.Error()})
}

// unchanged gives a turn's result the commit that it started from.
func unchanged(ctx context.Context, s Step, r loop.Result) loop.Result {
	if s.Turn == nil || s.Commit == "" {
		return r
	}
	r.Tree = objectID(context.WithoutCancel(ctx), s.Project, s.Commit+"^{tree}")
	if r.Tree != "" {
		r.Commit = s.Commit
	}
	return r
}

// objectID returns the ID of an object in the project, or "" if there is none.
func objectID(ctx context.Context, project, name string) string {
	id, _ := git.Repo{}.Run(ctx, "-C", project, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
	return id
}
