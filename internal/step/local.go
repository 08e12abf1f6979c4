package step

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/awake"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/transcript"
)

// Local is the Executor that runs steps on this machine. Only one may use a
// home at a time; a second waits until the first has closed its folders.
type Local struct {
	home home.Home
	host runner.Host

	mu       sync.Mutex
	workdirs map[string]*workdir // by folder
	running  map[string]context.CancelCauseFunc
	// builds holds the turns whose agents are building, by their steps' IDs.
	builds   map[string]*turnRun
	projects map[string]*activity // by root
	// early holds the steps that were cancelled while not running.
	early map[string]time.Time

	// trimming lets one trimCompiled run at a time, since each takes locks that the other would see as in use.
	trimming sync.Mutex
}

// NewLocal returns an executor whose agents reach Rondo at server: a URL, or
// "unix:PATH".
func NewLocal(h home.Home, server string) *Local {
	return &Local{
		home: h, host: runner.NewHost(h, server),
		workdirs: map[string]*workdir{}, running: map[string]context.CancelCauseFunc{}, early: map[string]time.Time{},
		builds:   map[string]*turnRun{},
		projects: map[string]*activity{},
	}
}

// errStopped is the cause that distinguishes Cancel from a shutdown of the server.
var errStopped = errors.New("stopped")

// Run implements Executor. With an error, the result still holds what is known,
// such as the usage.
func (l *Local) Run(ctx context.Context, s Step, sink transcript.Sink) (loop.Result, error) {
	return l.run(ctx, s, sink, interim{})
}

func (l *Local) run(ctx context.Context, s Step, sink transcript.Sink, saving interim) (loop.Result, error) {
	if (s.Turn == nil) == (s.Round == nil) {
		return loop.Result{}, errors.New("a step must be either a turn or a round")
	}
	ctx, done := l.track(ctx, s.ID)
	defer done()
	defer awake.Hold()()
	masker := s.masker()
	stream := masker.Stream(sink)
	defer stream.Flush()

	green := l.greenFile(ctx, s)
	if green != "" && s.Round.MayReuse {
		if r, ok := green.read(s.Round.Checks); ok {
			return r, nil
		}
	}
	r, err := l.perform(ctx, s, stream.Write, saving)
	if ctx.Err() != nil {
		r.End, r.Error = loop.EndInterrupted, "the server stopped"
		if errors.Is(context.Cause(ctx), errStopped) {
			r.End, r.Error = loop.EndStopped, "stopped"
		}
	}
	r = masker.Result(r)
	green.record(r)
	return r, err
}

func (s Step) masker() secret.Masker { return secret.New(slices.Concat(s.Env, s.Vars), s.Token) }

func (l *Local) perform(ctx context.Context, s Step, sink transcript.Sink, saving interim) (loop.Result, error) {
	if s.Rejoin {
		return l.rejoin(ctx, s)
	}
	w, err := l.acquire(ctx, s.Loop, s.workdirName())
	if err != nil {
		return notStarted(ctx, s, err), nil
	}
	if s.Turn != nil {
		turns := &l.activityIn(s.Project).turns
		turns.Add(1)
		defer turns.Add(-1)
		return l.runTurn(ctx, w, s, sink, saving)
	}
	defer l.scanAhead(w, s.Round)
	if s.Round.WarmUp {
		l.warmUp(s, ctx.Done())
	}
	build := l.build(s.Round.AskedBy)
	if build == nil {
		return l.runRoundWithRetries(ctx, w, s, sink), nil
	}
	var r loop.Result
	served := build.mayServeDuring(func() { r = l.runRoundWithRetries(ctx, w, s, sink) })
	r.MayServe = served
	return r, nil
}

func (l *Local) track(ctx context.Context, id string) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, ok := l.early[id]; ok {
		delete(l.early, id)
		cancel(errStopped)
	}
	l.running[id] = cancel
	return ctx, func() {
		cancel(nil)
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.running, id)
	}
}

// Cancel implements Executor.
func (l *Local) Cancel(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if cancel := l.running[id]; cancel != nil {
		cancel(errStopped)
		return
	}
	// No Run will come for a step that had just ended.
	maps.DeleteFunc(l.early, func(_ string, at time.Time) bool { return time.Since(at) > time.Hour })
	l.early[id] = time.Now()
}

// Rest implements Executor. It does not wait for a step that is running, whose
// folder is closed when it ends.
func (l *Local) Rest(loopID string) {
	l.closeWorkdirs(func(w *workdir) bool { return w.loop == loopID })
	go l.trimCompiled()
}

// Close frees what is kept ready for every loop.
func (l *Local) Close() { l.closeWorkdirs(func(*workdir) bool { return true }) }

// Folder returns the workspace of a loop's builds or runs. It need not exist.
func (l *Local) Folder(loopID string) string { return l.folder(loopID, buildFolder) }

func (l *Local) folder(loopID, name string) string {
	return filepath.Join(l.home.Trees(), loopID, name)
}
