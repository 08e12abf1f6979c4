package runner

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

func TestHowLongAnAgentMayRetry(t *testing.T) {
	for first, want := range map[transcript.Kind]time.Duration{transcript.Notice: 10 * time.Second, transcript.Text: 5 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			ctx, end := context.WithCancelCause(t.Context())
			w := startWatchdog(TurnOptions{}, end)
			w.observe(transcript.Entry{Kind: first})
			began := time.Now()
			for w.retrying("529"); ctx.Err() == nil; w.retrying("529") {
				time.Sleep(time.Second)
			}
			if got := time.Since(began); got != want {
				t.Errorf("after a %s, it retried for %s", first, got)
			}
		})
	}
}

func TestOnlyAFailureDuringRetriesIsAnOutage(t *testing.T) {
	w := startWatchdog(TurnOptions{}, func(error) {})
	silent := loop.Result{End: loop.EndFailed, Error: "the agent was silent"}
	w.retrying("529")
	if got := w.blameOutage(silent); got.End != loop.EndOutage || got.Error != "529" {
		t.Errorf("during retries: %+v", got)
	}
	w.alive()
	if got := w.blameOutage(silent); got.End != loop.EndFailed {
		t.Errorf("after the service was back: %+v", got)
	}
}
