package step

import (
	"context"
	"reflect"
	"sync"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/panics"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/spec"
)

// Work that prepares for a build reports no failure. The build repeats whatever
// is not ready, and reports the failure itself.

// prestarted is the next build's agent, started while a round runs.
type prestarted struct {
	step    Step
	site    *runner.Site
	session *runner.Session
}

// warmUp makes the builder's workspace while the round s runs. Its setup commands wait
// for the build, because two at once might want the same port or database.
func (l *Local) warmUp(s Step, roundEnded <-chan struct{}) {
	w, _ := l.tryAcquire(s.Loop, buildFolder)
	if w == nil {
		return
	}
	s.Round, s.Turn = nil, &Turn{Role: spec.RoleBuild}
	l.inBackground(w, func(ctx context.Context) {
		if home.Exists(w.dir) || w.lockFolder(ctx) != nil {
			return
		}
		var looking sync.WaitGroup
		defer looking.Wait()
		if s.Permission.Sandboxed() {
			looking.Go(func() {
				defer panics.Catch(nil)
				_ = w.refreshProtected(ctx, s)
			})
		}
		if _, err := w.sync(ctx, s); err == nil {
			w.copyAhead(ctx, s, roundEnded)
		}
	})
}

// prepareNextBuild readies a workdir for the build that follows s, from its snapshot. The
// agent comes last, since it reads the workspace once, as it starts.
func (l *Local) prepareNextBuild(ctx context.Context, w *workdir, s Step, snapshot string) {
	s.Commit, s.Token = snapshot, s.Turn.NextToken
	if _, err := w.sync(ctx, s); err != nil || s.Token == "" || len(w.due(s)) > 0 {
		return
	}
	site, err := w.prepareSite(ctx, l.host, s)
	if err != nil {
		return
	}
	options := s.options()
	options.Ahead = true
	session, err := site.Open(ctx, options)
	if err != nil {
		site.Clear()
		return
	}
	w.prestarted = &prestarted{step: s, site: site, session: session}
}

// takePrestarted returns the agent that was started ahead, if it is just what this step
// would start. Any other is ended.
func (w *workdir) takePrestarted(s Step) (*runner.Site, *runner.Session) {
	ready := w.prestarted
	if ready == nil || ready.session.Ended() || !reflect.DeepEqual(ready.step.startSettings(), s.startSettings()) || w.protected.stale() {
		w.closePrestarted()
		return nil, nil
	}
	w.prestarted = nil
	return ready.site, ready.session
}

// startSettings returns the step without the fields that are only used after the agent has started.
// It removes fields and does not pick them, so that a field which is added later has to match too.
func (s Step) startSettings() Step {
	t := *s.Turn
	t.Prompt = ""
	t.Number = 0
	t.Notes = ""
	t.Subject = ""
	t.Ref = ""
	t.NextToken = ""
	t.Time = 0
	t.Silence = 0
	t.Budget = spec.Usage{}
	t.AllowOverage = false
	t.LimitPatterns = nil
	s.ID, s.Turn = "", &t
	return s
}

func (w *workdir) closePrestarted() {
	if w.prestarted != nil {
		w.prestarted.session.Close()
		w.prestarted.site.Clear()
		w.prestarted = nil
	}
}

// scanAhead releases a round's workdir, after it has scanned the tree for the next round
// while the next build runs. No build is likely to follow a clean round.
func (l *Local) scanAhead(w *workdir, r *Round) {
	if w.tree == nil || r.Clean || r.Originals {
		l.release(w)
		return
	}
	l.inBackground(w, w.tree.ScanAhead)
}
