package pool

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/pool/temporaltest"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/step/steptest"
	"github.com/rondo/rondo/internal/token"
	"github.com/rondo/rondo/internal/transcript"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

func configure(t *testing.T, h home.Home, text string) {
	t.Helper()
	if err := os.WriteFile(h.Config, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// serve returns an executor with a home of its own, and the URL that it answers at.
func serve(t *testing.T, settings string) (*Executor, string) {
	h := home.At(t.TempDir())
	configure(t, h, settings)
	x := New(Options{
		Home: h, Config: config.Open(h.Config), Key: token.Key(rand.Text()),
		Local: step.NewLocal(h, "unix:/nowhere"), Placed: func(step.Step, bool) {},
	})
	web := httptest.NewServer(x.Handler(http.NotFoundHandler()))
	t.Cleanup(web.Close)
	t.Cleanup(x.Close)
	return x, web.URL
}

// pooled gives every step a pool.
type pooled struct{ *Executor }

func (p pooled) Run(ctx context.Context, s step.Step, sink transcript.Sink) (loop.Result, error) {
	s.Pool = loop.DefaultPool
	return p.Executor.Run(ctx, s, sink)
}

func TestConformance(t *testing.T) {
	settings := temporaltest.Start(t).Config() + "  heartbeat_timeout: 30s\n  snapshot_every: 1s\n"
	steptest.Run(t, func(t *testing.T, h home.Home) step.Executor {
		x, url := serve(t, settings)
		configure(t, h, settings)
		shift := WorkerOptions{
			Home: h, Server: url, Pool: loop.DefaultPool, Slots: 2, Say: func(string, ...any) {},
			Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"},
		}
		ended := make(chan error)
		go func() { ended <- Work(t.Context(), shift) }()
		t.Cleanup(func() {
			if err := <-ended; err != nil && !errors.Is(err, context.Canceled) {
				t.Error(err)
			}
		})
		return pooled{x}
	})
}
