package step

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/workspace"
)

// runTurn releases the workdir, for a build only after it has got the next one ready.
func (l *Local) runTurn(ctx context.Context, w *workdir, s Step, sink transcript.Sink, saving interim) (loop.Result, error) {
	a := &turnRun{Step: s, local: l, workdir: w, sink: sink, interim: saving}
	handedOn := false
	// It is deferred so that a panic leaves no agent running, and the workspace free for the next step.
	defer func() {
		if !handedOn {
			a.cleanUp()
			l.release(w)
		}
	}()
	r, err := a.run(ctx)
	handedOn = s.Turn.Role == spec.RoleBuild && r.Commit != "" && a.began && ctx.Err() == nil
	if handedOn {
		l.inBackground(w, func(ctx context.Context) {
			a.cleanUp()
			l.prepareNextBuild(ctx, w, s, r.Commit)
		})
	}
	return r, err
}

// turnRun is the state of one running turn.
type turnRun struct {
	Step
	local   *Local
	workdir *workdir
	sink    transcript.Sink
	interim interim

	site    *runner.Site
	session *runner.Session
	start   startRecord
	began   bool

	// saving is held for a snapshot that is taken while the agent works, and guards agentEnded.
	saving     sync.Mutex
	agentEnded bool
	// ownSockets are those that the agent had open before its turn.
	ownSockets []string
}

func (a *turnRun) run(ctx context.Context) (loop.Result, error) {
	failure, err := a.prepare(ctx)
	if err != nil {
		r := notStarted(ctx, a.Step, err)
		r.SetupFailure = failure
		return r, nil
	}
	a.began = true
	t := a.Turn
	var r loop.Result
	if err := a.open(ctx); err != nil {
		r = agent.ResultOf(err)
	} else {
		stop := a.allowSnapshots(ctx)
		sink, namedHidden := watchForHiddenNames(ctx, a.Step, a.sink)
		r = a.session.Run(ctx, runner.TurnOptions{
			Prompt: t.Prompt, Instructions: t.Instructions, Number: t.Number, Time: t.Time, Silence: t.Silence,
			Budget: t.Budget, AllowOverage: t.AllowOverage, LimitPatterns: t.LimitPatterns,
		}, sink)
		r.NamedHidden = namedHidden()
		a.closeAgent(ctx)
		stop()
	}
	return a.workdir.save(ctx, a.Step, a.start, r)
}

// prepare makes the workspace what the agent is to find.
func (a *turnRun) prepare(ctx context.Context) (failure *loop.CheckResult, err error) {
	w := a.workdir
	a.site, a.session = w.takePrestarted(a.Step)
	a.start, err = a.sync(ctx)
	if err != nil {
		return nil, err
	}
	w.synced = nil
	if a.site == nil {
		a.site, err = w.prepareSite(ctx, a.local.host, a.Step)
		if err != nil {
			return nil, err
		}
	}
	failure, err = a.setUp(ctx)
	if err != nil {
		return nil, err
	}
	if failure != nil {
		err := fmt.Errorf("the setup step `%s` failed: %s", failure.Run, failure.Cause)
		if a.Turn.Role == spec.RoleRun {
			return failure, err
		}
		a.notice("%v; the agent starts anyway", err)
	}
	if err := w.workspace.WriteNotes(a.Turn.NotesFile, a.Turn.Notes); err != nil {
		a.notice("%s could not be written: %v", a.Turn.NotesFile, err)
		a.start.NoNotes = err.Error()
	}
	return nil, w.writeRecord(startFile, a.start)
}

// sync brings the workspace to the step's commit. A build goes on from work
// that the last one could not save, as on a full disk.
func (a *turnRun) sync(ctx context.Context) (startRecord, error) {
	w, from := a.workdir, startRecord{Step: a.ID, Commit: a.Commit}
	left, err := w.sync(ctx, a.Step)
	if err != nil || left.Commit == "" {
		return from, err
	}
	var last startRecord
	w.readRecord(startFile, &last)
	if a.Turn.Role == spec.RoleBuild && last.Commit == a.Commit && last.Setup == "" && objectID(ctx, a.Project, left.Commit+"^") == a.Commit {
		a.notice("going on from work that the last build could not save")
		next := a.Step
		next.Commit, from.Commit = left.Commit, left.Commit
		_, err = w.sync(ctx, next)
		return from, err
	}
	a.notice("the workspace held unsaved changes; they are kept as %s", w.leftovers(a.Step).Ref)
	return from, nil
}

func (w *workdir) sync(ctx context.Context, s Step) (left workspace.Snapshot, err error) {
	target := s.target()
	if reflect.DeepEqual(w.synced, &target) {
		return left, nil
	}
	w.synced = nil
	if !home.Exists(w.dir) {
		w.removeRecord(setupFile)
	}
	if err := w.openWorkspace(ctx, s); err != nil {
		return left, err
	}
	left, err = w.workspace.Sync(ctx, target, w.leftovers(s))
	if err == nil {
		w.synced = &target
	}
	return left, err
}

func (w *workdir) openWorkspace(ctx context.Context, s Step) (err error) {
	if w.workspace == nil {
		w.workspace, err = workspace.Open(ctx, s.Project, w.dir)
	}
	return err
}

func (a *turnRun) open(ctx context.Context) (err error) {
	if a.session == nil {
		a.session, err = a.site.Open(ctx, a.options())
	}
	return err
}

func (a *turnRun) cleanUp() {
	if a.session != nil {
		a.session.Close()
	}
	if a.site != nil {
		a.site.Clear()
	}
}

func (a *turnRun) notice(format string, args ...any) {
	a.sink(transcript.Entry{At: time.Now(), Kind: transcript.Notice, Text: fmt.Sprintf(format, args...)})
}

func (s Step) options() runner.Options {
	t := s.Turn
	patience := min(runner.DefaultSilence, t.Time)
	if t.Silence > 0 && (t.Time == 0 || t.Silence < t.Time) {
		patience = t.Silence
	}
	return runner.Options{
		Profile: t.Profile, Role: t.Role, Token: s.Token, Allow: t.Allow, StartTime: patience, Unattended: true,
		NeedsCommands: runner.CallsSkill(t.Instructions),
		// Only a run is ever resumed.
		Ephemeral: t.Role != spec.RoleRun,
	}
}

func (s Step) target() workspace.Target {
	return workspace.Target{
		Commit: s.Commit, Root: s.Root, Hidden: s.Hidden(), Tags: s.Tags, Copy: s.Copy, Remotes: s.Remotes, RemoveOversized: s.isRun(),
	}
}

func (s Step) isRun() bool { return s.Turn != nil && s.Turn.Role == spec.RoleRun }

// Hidden returns the patterns of what the step's commands must not read. Rounds
// run the hidden files, and the preparer writes them.
func (s Step) Hidden() []string {
	if s.Turn == nil || s.Turn.Role == spec.RolePrepare {
		return nil
	}
	return s.Seal.Hidden
}

// reviews reports whether the step's agent only reads, whatever the loop's permission.
func (s Step) reviews() bool {
	return s.Turn != nil && (s.Turn.Role == spec.RoleJudge || s.Turn.Role == spec.RolePlan)
}

// notesFolder is the part of a workspace that read-only leaves writable.
func (s Step) notesFolder(dir string) string {
	if s.Turn == nil || s.Turn.NotesFile == "" || s.reviews() {
		return ""
	}
	return filepath.Join(dir, path.Dir(s.Turn.NotesFile))
}
