package runner

import (
	"context"
	"log/slog"
	"time"

	"github.com/rondo/rondo/internal/agent/state"
)

// tokenCheckEvery bounds how long the person's other sessions can hold a token that was spent here.
const tokenCheckEvery = time.Second

// shareTokens gives a stand-in the tokens of MCP servers, and saves the renewed ones until the
// function that it returns is called. Call that after the agent has ended.
func shareTokens(files []*state.Tokens) (stop func(), err error) {
	if len(files) == 0 {
		return func() {}, nil
	}
	for _, f := range files {
		if err := f.CopyIn(); err != nil {
			return nil, err
		}
	}
	copyBack := func() {
		for _, f := range files {
			if err := f.CopyBack(); err != nil {
				slog.Warn("save the renewed tokens of MCP servers", "file", f.Actual, "error", err)
			}
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for ticks := time.Tick(tokenCheckEvery); ; {
			select {
			case <-ticks:
				copyBack()
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() {
		cancel()
		copyBack()
	}, nil
}
