// Package server is the one process per user that owns Rondo's state: it puts
// the parts together, serves them, and lets commands find or start it. It
// holds no rule of any loop.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/engine/machine"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/pool"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/service"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/telegram"
	"github.com/rondo/rondo/internal/token"
	"github.com/rondo/rondo/internal/version"
)

// ErrRunning says that another server holds the lock.
var ErrRunning = errors.New("a server is already running; stop it with `rondo server stop`")

// Options says how to serve.
type Options struct {
	Home home.Home
	// Foreground keeps the server up when it is idle, and resumes interrupted loops.
	Foreground bool
	// Listen is a TCP address to serve on as well as the socket.
	Listen string
	// CertFile and KeyFile make that address speak TLS.
	CertFile, KeyFile string
	// URL is where browsers reach the server, if not at that address.
	URL string
	// Ready is called once calls are being answered.
	Ready func()
}

// idleTime lets a run of commands share one server.
const idleTime = time.Minute

type server struct {
	Options
	service *api.Service
	engine  *engine.Engine
	bot     *telegram.Bot
	pool    *pool.Executor
	site    *site
	// calls counts the requests in progress, and lastCall is when one last ended.
	calls, lastCall atomic.Int64
}

// Serve runs a server until ctx ends, it is told to stop, or it has been idle.
func Serve(ctx context.Context, o Options) error {
	if err := privateDir(o.Home.Dir); err != nil {
		return err
	}
	lock := flock.New(o.Home.Lock(), flock.SetPermissions(0o600))
	// A command that is only looking at the lock holds it for an instant.
	attempt, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	if _, err := lock.TryLockContext(attempt, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return ErrRunning
	} else if err != nil {
		return fmt.Errorf("lock %s: %w", o.Home.Lock(), err)
	}
	defer lock.Close()

	key, err := token.Ensure(o.Home.Token())
	if err != nil {
		return err
	}
	if err := PrepareHome(o.Home); err != nil {
		return err
	}
	records, err := store.Open(ctx, o.Home.Database())
	if err != nil {
		return err
	}
	defer records.Close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	local := step.NewLocal(o.Home, address(o.Home))
	settings := config.Open(o.Home.Config)
	bot := telegram.New(settings, o.Home.Telegram())
	workers := pool.New(pool.Options{Home: o.Home, Config: settings, Key: key, Local: local})
	defer workers.Close()
	m := &machine.Machine{Home: o.Home, Store: records, Config: settings, Workspaces: local, Key: key, Env: os.Environ()}
	loops, err := engine.New(ctx, engine.Options{Machine: m, Executor: workers, Resume: o.Foreground, OnNotice: bot.Notify})
	if err != nil {
		return err
	}
	operations := ops.New(ctx, loops, m, workers.Workers)
	chats, err := chat.New(ctx, operations, m, runner.NewHost(o.Home, address(o.Home)))
	if err != nil {
		return err
	}
	workers.Placed = loops.Placed
	s := &server{Options: o, engine: loops, bot: bot, pool: workers}
	s.service = &api.Service{Ops: operations, Chats: chats, Store: records, Key: key, Status: s.status, Stop: stop}
	return s.serve(ctx, stop)
}

func (s *server) serve(ctx context.Context, stop func()) error {
	listeners, err := s.listen()
	if err != nil {
		return err
	}
	s.lastCall.Store(time.Now().UnixNano())
	web := &http.Server{
		Handler:           s.counting(s.pool.Handler(s.handler())),
		ReadHeaderTimeout: 10 * time.Second,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	started := make(chan struct{})
	serve := func(l net.Listener) {
		go func() {
			<-started
			_ = web.Serve(l)
		}()
	}
	var network net.Listener
	if s.Listen != "" {
		network = listeners[1]
	}
	// The app's port is taken before any agent starts, so that none can take it first.
	s.site, err = s.openSite(network, serve)
	if err != nil {
		return err
	}
	s.service.Invite = s.site.invite
	defer s.bot.Start(ctx, s.service)()
	s.service.Ops.Start()
	for _, l := range listeners {
		serve(l)
	}
	close(started)
	s.Ready()

	s.waitUntilIdle(ctx)
	followed := s.status().Working
	stop()
	s.service.Chats.Close()
	// Steps are saved while calls are still answered, so that whoever follows a
	// loop sees its final state.
	s.engine.Wait()
	if followed {
		time.Sleep(200 * time.Millisecond)
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if web.Shutdown(grace) == nil {
		return nil
	}
	defer s.waitForCalls()
	return web.Close()
}

// waitForCalls gives the calls that were cancelled time to return. One that probes
// an agent must not end it while it renews its login.
func (s *server) waitForCalls() {
	deadline := time.Now().Add(agent.RenewalTime)
	for s.calls.Load() > 0 && time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
	}
}

func (s *server) listen() ([]net.Listener, error) {
	socket, err := listenOnSocket(s.Home)
	if err != nil || s.Listen == "" {
		return []net.Listener{socket}, err
	}
	tcp, err := s.listenOnNetwork()
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return []net.Listener{socket, tcp}, nil
}

func (s *server) counting(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		defer func() {
			s.lastCall.Store(time.Now().UnixNano())
			s.calls.Add(-1)
		}()
		next.ServeHTTP(w, r)
	})
}

// waitUntilIdle returns when ctx ends, or an auto-started server has nothing to do.
func (s *server) waitUntilIdle(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(idleTime / 4):
		}
		if _, err := os.Stat(s.Home.Lock()); errors.Is(err, os.ErrNotExist) {
			return // Its home was deleted, so no command could find it to stop it.
		}
		quiet := s.calls.Load() == 0 && time.Since(time.Unix(0, s.lastCall.Load())) >= idleTime
		if !s.Foreground && quiet && !s.engine.Needed() && !s.service.Chats.Live() && !s.bot.On() {
			return
		}
	}
}

func (s *server) status() api.Status {
	atLogin, err := service.New(os.Environ())
	return api.Status{
		Running: true, PID: os.Getpid(), Build: version.Current(), Foreground: s.Foreground, Service: err == nil && atLogin.Installed(),
		Working: s.engine.Working() || s.service.Chats.Live(),
	}
}
