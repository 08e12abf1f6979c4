package engine

import (
	"cmp"
	"context"
	"sync"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/notify"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/view"
)

// notify tells the person in the background. A notice that fails goes into the loop's inbox.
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
		err := e.send(v, env, n).Err()
		logFailure("send a notice", l, err)
		if h := e.Handle(l.ID); h != nil && err != nil {
			e.applyOrLog(h, loop.NoticeFailed{Title: n.Title, Cause: err.Error()})
		}
	})
}

// TestNotice sends a notice to every target, with the environment that a scheduled loop has.
func (e *Engine) TestNotice() (notify.Deliveries, error) {
	if _, err := e.machine.Config.Current(); err != nil {
		return nil, err
	}
	env, err := e.machine.Environment(loop.Loop{}, nil)
	if err != nil {
		return nil, err
	}
	return e.send(loop.View{}, env, notify.Notice{Kind: "test", Title: "Rondo: a test notice", Text: "Notices reach you here."}), nil
}

// send tells every target at once. What a failed command printed can hold a secret, so it is masked.
func (e *Engine) send(about loop.View, env []string, n notify.Notice) notify.Deliveries {
	var others notify.Deliveries
	var wg sync.WaitGroup
	if e.onNotice != nil {
		wg.Go(func() { others = e.onNotice(about, n) })
	}
	deliveries := notify.Send(context.WithoutCancel(e.ctx), e.machine.Settings().Notices, env, n)
	wg.Wait()
	deliveries = append(deliveries, others...)
	for i, d := range deliveries {
		deliveries[i].Error = secret.New(env).Mask(d.Error)
	}
	return deliveries
}
