package step

import (
	"context"
	"reflect"
	"sync"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/turn"
)

// Work done ahead of a build reports no failure: the build does again whatever
// is not ready, and meets the failure itself.

// standby is the next build's agent, started while a round runs.
type standby struct {
	step    Step
	site    *turn.Site
	session *turn.Session
}

// warmUp makes the builder's workspace while the round s runs. Its setup waits
// for the build, because two at once might want the same port or database.
func (l *Local) warmUp(s Step) {
	b, _ := l.claim(s.Loop, builder)
	if b == nil {
		return
	}
	s.Round, s.Turn = nil, &Turn{Role: loop.RoleBuild}
	l.handOver(b, func(ctx context.Context) {
		if home.Exists(b.dir) || b.hold(ctx) != nil {
			return
		}
		var looking sync.WaitGroup
		defer looking.Wait()
		if s.Permission.Sandboxed() {
			looking.Go(func() { _ = b.lookAround(ctx, s) })
		}
		_, _ = b.sync(ctx, s)
	})
}

// getAhead readies a bench for the build that follows s, from its snapshot. The
// agent comes last, since it reads the workspace once, as it starts.
func (l *Local) getAhead(ctx context.Context, b *bench, s Step, snapshot string) {
	s.Commit, s.Token = snapshot, s.Turn.NextToken
	if _, err := b.sync(ctx, s); err != nil || s.Token == "" || len(b.due(s.jobs())) > 0 {
		return
	}
	site, err := b.prepareSite(ctx, l.host, s)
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
	b.standby = &standby{step: s, site: site, session: session}
}

// adopt returns the agent that was started ahead, if it is just what this step
// would start. Any other is ended.
func (b *bench) adopt(s Step) (*turn.Site, *turn.Session) {
	ready := b.standby
	if ready == nil || ready.session.Ended() || !reflect.DeepEqual(ready.step.opening(), s.opening()) || b.reach.outgrown() {
		b.dismiss()
		return nil, nil
	}
	b.standby = nil
	return ready.site, ready.session
}

// opening returns the step less all that is only used once the agent is open.
// A field that is added later therefore has to match.
func (s Step) opening() Step {
	t := *s.Turn
	t.Prompt, t.Number, t.Notes, t.Subject, t.Ref, t.NextToken = "", 0, "", "", "", ""
	t.Time, t.Silence, t.Budget, t.AllowOverage, t.LimitPatterns = 0, 0, loop.Usage{}, false, nil
	s.ID, s.Turn = "", &t
	return s
}

func (b *bench) dismiss() {
	if b.standby != nil {
		b.standby.session.Close()
		b.standby.site.Clear()
		b.standby = nil
	}
}
