package pool

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

// retry calls try until it succeeds or ctx ends. It reports only the first failure.
func retry(ctx context.Context, onFirstError func(error), try func() error) error {
	const first = 100 * time.Millisecond
	for pause := first; ; pause = min(2*pause, 2*time.Second) {
		err := try()
		if err == nil {
			return nil
		}
		if pause == first && ctx.Err() == nil {
			onFirstError(err)
		}
		select {
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(pause):
		}
	}
}

func warn(what string) func(error) {
	return func(err error) { slog.Warn(what, "error", err) }
}
