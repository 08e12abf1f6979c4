package steps

import (
	"context"
	"errors"

	"github.com/rondo/rondo/internal/loop"
)

// openDestination finds or makes a run's destination.
func openDestination(ctx context.Context, j Job) (loop.Event, error) {
	providers, err := j.Machine.Providers(j.Loop)
	if err != nil {
		return nil, err
	}
	d, err := providers.Open(ctx, j.Spec.Destination, j.Scheduled.ActiveRun.Destination)
	if err != nil {
		return nil, errors.New(j.mask(err))
	}
	j.Destination.Store(&d)
	return j.Ended(loop.EndFinished, nil), nil
}

// releaseDestinations removes the destinations that the loop's runs have made.
func releaseDestinations(ctx context.Context, j Job) (loop.Event, error) {
	left, err := j.Machine.RemoveDestinations(ctx, j.Loop)
	event := loop.Released{About: j.about(), Left: left}
	if err != nil {
		event.Error = j.mask(err)
	}
	j.Destination.Store(nil)
	return event, nil
}

// mask returns a provider's error without the secrets in it.
func (j Job) mask(err error) string {
	return j.Machine.Masker(j.Loop, j.Destination.Load(), nil).Mask(err.Error())
}
