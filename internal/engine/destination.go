package engine

import (
	"context"
	"errors"

	"github.com/rondo/rondo/internal/destination"
	"github.com/rondo/rondo/internal/loop"
)

func (e *Engine) providers(l loop.Loop) (destination.Providers, error) {
	env, err := e.environment(l, nil)
	return destination.New(e.settings().Destinations, env, e.Home.Fences()), err
}

// arrive is the chore that finds or makes a run's destination.
func (e *Engine) arrive(ctx context.Context, j job) (loop.Event, error) {
	providers, err := e.providers(j.Loop)
	if err != nil {
		return nil, err
	}
	d, err := providers.Open(ctx, j.Spec.Destination, j.Scheduled.Pass.Destination)
	if err != nil {
		return nil, errors.New(e.masker(j.entry, nil).Mask(err.Error()))
	}
	j.entry.destination.Store(&d)
	return j.ended(loop.EndFinished, nil), nil
}

// release is the chore that removes destinations. Nothing cuts it short but the
// provider's own time limit.
func (e *Engine) release(_ context.Context, j job) (loop.Event, error) {
	event := loop.Released{About: j.about()}
	var err error
	if event.Left, err = e.removeDestinations(j.Loop); err != nil {
		event.Error = e.masker(j.entry, nil).Mask(err.Error())
	}
	j.entry.destination.Store(nil)
	return event, nil
}

func (e *Engine) removeDestinations(l loop.Loop) (left []loop.Made, err error) {
	if l.Scheduled == nil {
		return nil, nil
	}
	providers, _ := e.providers(l) // A broken env_file is no reason not to try.
	for _, d := range l.Scheduled.Made {
		if failure := providers.Remove(context.WithoutCancel(e.ctx), d.Provider, d.Name); failure != nil {
			left, err = append(left, d), errors.Join(err, failure)
		}
	}
	return left, err
}

// Destinations lists those that a provider has.
func (e *Engine) Destinations(ctx context.Context, provider string) ([]destination.Destination, error) {
	providers, err := e.providers(loop.Loop{})
	if err != nil {
		return nil, err
	}
	return providers.List(ctx, provider)
}
