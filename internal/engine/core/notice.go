package engine

import (
	"cmp"
	"context"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/notify"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/view"
)

// notify tells the person in the background. A notice that fails is logged,
// and changes nothing about the loop.
func (e *Engine) notify(l loop.Loop, callerEnv []string, a loop.Notify) {
	e.tasks.Go(func() {
		env, _ := e.machine.Environment(l, callerEnv)
		v := view.Of(l)
		text := view.WithCommands(a.Text, a.Next)
		if v.Question != "" {
			text = v.Question + "\n\n" + text
		}
		n := notify.Notice{
			Loop:    l.Slug,
			Project: l.Project,
			Kind:    cmp.Or(a.Kind, string(l.Reason), string(l.State)),
			Title:   l.Spec.Name + ": " + cmp.Or(a.Title, view.Standing(v)),
			Text:    secret.New(env).Mask(text),
		}
		if e.onNotice != nil {
			e.tasks.Go(func() { e.onNotice(v, n) })
		}
		logFailure("send a notice", l, notify.Send(context.WithoutCancel(e.ctx), e.machine.Settings().Notices, env, n))
	})
}
