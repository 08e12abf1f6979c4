package step

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/turn"
	"github.com/rondo/rondo/internal/workspace"
)

// runTurn releases the bench, for a build only after it has got the next one ready.
func (l *Local) runTurn(ctx context.Context, b *bench, s Step, sink transcript.Sink, saving interim) (loop.Result, error) {
	a := &attempt{Step: s, host: l.host, bench: b, sink: sink, interim: saving}
	r, err := a.run(ctx)
	if s.Turn.Role != loop.RoleBuild || r.Commit == "" || !a.began || ctx.Err() != nil {
		a.tidy()
		l.release(b)
		return r, err
	}
	l.handOver(b, func(ctx context.Context) {
		a.tidy()
		l.getAhead(ctx, b, s, r.Commit)
	})
	return r, err
}

// attempt is a turn on its way.
type attempt struct {
	Step
	host    turn.Host
	bench   *bench
	sink    transcript.Sink
	interim interim

	site    *turn.Site
	session *turn.Session
	start   start
	began   bool
}

func (a *attempt) run(ctx context.Context) (loop.Result, error) {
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
		stop := a.keepSaving(ctx)
		r = a.session.Run(ctx, turn.Turn{
			Prompt: t.Prompt, Number: t.Number, Time: t.Time, Silence: t.Silence,
			Budget: t.Budget, AllowOverage: t.AllowOverage, LimitPatterns: t.LimitPatterns,
		}, a.sink)
		a.session.Close()
		stop()
	}
	return a.bench.save(ctx, a.Step, a.start, r)
}

// prepare makes the workspace what the agent is to find.
func (a *attempt) prepare(ctx context.Context) (failure *loop.CheckResult, err error) {
	b := a.bench
	a.site, a.session = b.adopt(a.Step)
	if a.start, err = a.sync(ctx); err != nil {
		return nil, err
	}
	b.synced = nil
	if a.site == nil {
		if a.site, err = b.prepareSite(ctx, a.host, a.Step); err != nil {
			return nil, err
		}
	}
	if failure, err = a.setUp(ctx); err != nil {
		return nil, err
	}
	if failure != nil {
		err := fmt.Errorf("the setup step `%s` failed: %s", failure.Run, failure.Cause)
		if a.Turn.Role == loop.RoleRun {
			return failure, err
		}
		a.notice("%v; the agent starts anyway", err)
	}
	if err := b.work.WriteNotes(a.Turn.NotesFile, a.Turn.Notes); err != nil {
		a.notice("%s could not be written: %v", a.Turn.NotesFile, err)
		a.start.NoNotes = err.Error()
	}
	return nil, b.write(startFile, a.start)
}

// sync brings the workspace to the step's commit. A build goes on from work
// that the last one could not save, as on a full disk.
func (a *attempt) sync(ctx context.Context) (start, error) {
	b, from := a.bench, start{Step: a.ID, Commit: a.Commit}
	left, err := b.sync(ctx, a.Step)
	if err != nil || left.Commit == "" {
		return from, err
	}
	var last start
	if b.read(startFile, &last); a.Turn.Role == loop.RoleBuild && last.Commit == a.Commit && last.Setup == "" && lookUp(ctx, a.Project, left.Commit+"^") == a.Commit {
		a.notice("going on from work that the last build could not save")
		next := a.Step
		next.Commit, from.Commit = left.Commit, left.Commit
		_, err = b.sync(ctx, next)
		return from, err
	}
	a.notice("the workspace held unsaved changes; they are kept as %s", a.leftovers().Ref)
	return from, nil
}

func (b *bench) sync(ctx context.Context, s Step) (left workspace.Snapshot, err error) {
	target := s.target()
	if reflect.DeepEqual(b.synced, &target) {
		return left, nil
	}
	if b.synced = nil; !home.Exists(b.dir) {
		b.forget(setupFile)
	}
	if err := b.openWorkspace(ctx, s); err != nil {
		return left, err
	}
	if left, err = b.work.Sync(ctx, target, s.leftovers()); err == nil {
		b.synced = &target
	}
	return left, err
}

func (b *bench) openWorkspace(ctx context.Context, s Step) (err error) {
	if b.work == nil {
		b.work, err = workspace.Open(ctx, s.Project, b.dir)
	}
	return err
}

func (a *attempt) open(ctx context.Context) (err error) {
	if a.session == nil {
		a.session, err = a.site.Open(ctx, a.options())
	}
	return err
}

func (a *attempt) tidy() {
	if a.session != nil {
		a.session.Close()
	}
	if a.site != nil {
		a.site.Clear()
	}
}

func (a *attempt) notice(format string, args ...any) {
	a.sink(transcript.Entry{At: time.Now(), Kind: transcript.Notice, Text: fmt.Sprintf(format, args...)})
}

func (s Step) options() turn.Options {
	t := s.Turn
	patience := min(turn.DefaultSilence, t.Time)
	if t.Silence > 0 && (t.Time == 0 || t.Silence < t.Time) {
		patience = t.Silence
	}
	return turn.Options{
		Profile: t.Profile, Role: t.Role, Token: s.Token, Allow: t.Allow, StartTime: patience, Unattended: true,
		// Only a run is ever resumed.
		Ephemeral: t.Role != loop.RoleRun,
	}
}

func (s Step) target() workspace.Target {
	return workspace.Target{Commit: s.Commit, Root: s.Root, Hidden: s.Hidden(), Copy: s.Copy}
}

// Hidden returns the patterns of what the step's commands must not read. Rounds
// run the hidden files, and the preparer writes them.
func (s Step) Hidden() []string {
	if s.Turn == nil || s.Turn.Role == loop.RolePrepare {
		return nil
	}
	return s.Seal.Hidden
}

// reviews reports whether the step's agent only reads, whatever the loop's permission.
func (s Step) reviews() bool {
	return s.Turn != nil && (s.Turn.Role == loop.RoleJudge || s.Turn.Role == loop.RolePlan)
}

// notesFolder is the part of a workspace that read-only leaves writable.
func (s Step) notesFolder(dir string) string {
	if s.Turn == nil || s.Turn.NotesFile == "" || s.reviews() {
		return ""
	}
	return filepath.Join(dir, path.Dir(s.Turn.NotesFile))
}
