package engine

import (
	"cmp"
	"context"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/notify"
	"github.com/rondo/rondo/internal/secret"
)

// notify tells the person in the background. A notice that fails is logged,
// and changes nothing about the loop.
func (e *Engine) notify(l loop.Loop, lent []string, a loop.Notify) {
	e.tasks.Go(func() {
		env, _ := e.environment(l, lent)
		text, kind := a.Text, cmp.Or(a.Kind, string(l.Reason), string(l.State))
		if q := l.View().Question; q != "" {
			text = q + "\n\n" + text
		}
		n := notify.Notice{Loop: l.Slug, Project: l.Project, Kind: kind, Title: l.Spec.Name + ": " + cmp.Or(a.Title, l.View().Standing()), Text: secret.New(env).Mask(text)}
		if e.Tell != nil {
			e.tasks.Go(func() { e.Tell(l.View(), n) })
		}
		logFailure("send a notice", l, notify.Send(context.WithoutCancel(e.ctx), e.settings().Notices, env, n))
	})
}
