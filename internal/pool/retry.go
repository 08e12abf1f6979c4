package pool

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

// insist calls try until it succeeds or ctx ends. It complains of the first failure only.
func insist(ctx context.Context, complain func(error), try func() error) error {
	const first = 100 * time.Millisecond
	for pause := first; ; pause = min(2*pause, 2*time.Second) {
		err := try()
		if err == nil {
			return nil
		}
		if pause == first && ctx.Err() == nil {
			complain(err)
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
