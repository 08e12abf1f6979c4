package pool

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
)

// warmTime is how long a loop's processes are kept ready for its next step.
const warmTime = 15 * time.Second

// attempt is a step that this worker is running.
type attempt struct {
	*workerProcess
	ticket ticket
	// holder calls the server with the token that claims the step.
	holder     serverClient
	assignment assignment
	mirror     mirror
	// abandon ends the attempt's context: nothing that it sends counts any more.
	abandon context.CancelCauseFunc
}

// runActivity runs one step for Temporal.
func (h *workerProcess) runActivity(ctx context.Context, t ticket) error {
	if !h.slots.take() {
		return decline("every slot is taken")
	}
	defer h.slots.free()
	info := activity.GetInfo(ctx)
	// The SDK cancels its context for one failed heartbeat, and a healthy step must
	// outlast a stall of Temporal.
	ctx, abandon := context.WithCancelCause(context.Background())
	defer abandon(nil)
	a := &attempt{workerProcess: h, ticket: t, holder: h.server, abandon: abandon}
	a.holder.token = rand.Text()
	a.holder.url += prefix + "steps/" + url.PathEscape(t.Loop) + "/" + url.PathEscape(t.Step) + "/"
	go a.sendHeartbeats(ctx, info)

	claiming, cancel := context.WithTimeout(ctx, info.HeartbeatTimeout)
	defer cancel()
	err := a.holder.call(claiming, "claim", claim{t.Code, h.identity}, nil, decodeInto(&a.assignment))
	if errors.Is(err, errRetryLater) {
		return decline("the server is out of reach")
	}
	if err == nil {
		err = a.run(ctx)
	}
	if errors.Is(err, errNotHolder) || ctx.Err() != nil {
		h.Say("%s: no longer this worker's", t.Step)
		return nil
	}
	if err != nil {
		// Temporal keeps an activity's error, and this one may quote the project.
		h.Say("%s: given up: %v", t.Step, err)
		return errors.New("its own output says why")
	}
	return nil
}

// sendHeartbeats tells Temporal that the attempt is alive, and learns from it of a cancellation.
func (a *attempt) sendHeartbeats(ctx context.Context, info activity.Info) {
	every := min(heartbeatInterval, info.HeartbeatTimeout/5)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(every):
		}
		brief, cancel := context.WithTimeout(ctx, 2*every)
		err := a.temporal.RecordActivityHeartbeat(brief, info.TaskToken)
		cancel()
		if _, over := errors.AsType[*serviceerror.NotFound](err); over {
			a.abandon(errNotHolder)
		} else if temporal.IsCanceledError(err) {
			a.local.Cancel(a.ticket.Step)
		}
	}
}

func (a *attempt) run(ctx context.Context) error {
	log := a.openLog(ctx)
	s, err := a.prepare(ctx)
	var r loop.Result
	if err == nil {
		defer a.takeCalls()()
		settings, _ := a.config.Current()
		r, err = a.local.RunSaving(ctx, s, log.write, settings.Temporal.SnapshotEvery.Std(), func(ctx context.Context, r loop.Result) {
			if err := a.deliver(ctx, delivery{Result: r}); err != nil && ctx.Err() == nil {
				slog.Warn("send a snapshot", "step", s.ID, "error", err)
			}
		})
		time.AfterFunc(warmTime, func() { a.local.Rest(s.Loop) })
	}
	if err != nil {
		r.End, r.Error = loop.EndSetup, fmt.Sprintf("on the worker %s: %v", a.identity.Name, err)
	}
	log.close()

	err = a.deliver(ctx, delivery{Result: r, Final: true})
	if err != nil && !errors.Is(err, errNotHolder) && ctx.Err() == nil && r.Commit != "" {
		r = loop.Result{End: loop.EndSetup, Usage: r.Usage, Notes: r.Notes, Error: fmt.Sprintf(
			"the server could not take the agent's work (%v); it is commit %s in %s on the worker %s", err, r.Commit, a.mirror.dir, a.identity.Name)}
		err = a.holder.call(ctx, "deliver", delivery{Result: r, Final: true}, nil, nil)
	}
	if err == nil {
		a.Say("%s: %s", a.ticket.Step, r.End)
	}
	return err
}

// takeCalls lets the relay find the attempt by its agent's token, until stop is called.
func (a *attempt) takeCalls() (stop func()) {
	a.attemptsMu.Lock()
	defer a.attemptsMu.Unlock()
	a.attempts[a.assignment.Token] = a
	return func() {
		a.attemptsMu.Lock()
		defer a.attemptsMu.Unlock()
		delete(a.attempts, a.assignment.Token)
	}
}

// sendSnapshot gives the server a build's work as it is now.
func (a *attempt) sendSnapshot(ctx context.Context) error {
	r, err := a.local.Snapshot(ctx, a.assignment.Step.ID)
	if err != nil {
		return err
	}
	return a.deliver(ctx, delivery{Result: r})
}

// prepare fetches what the step needs, and makes it a step of this machine.
func (a *attempt) prepare(ctx context.Context) (s step.Step, err error) {
	s = a.assignment.Step
	if err := errors.Join(loop.ValidateLabel("mirror", a.assignment.Mirror), loop.ValidateLabel("loop", s.Loop)); err != nil {
		return s, err
	}
	a.mirror = mirrorAt(filepath.Join(a.dir, a.assignment.Mirror))
	// A workspace belongs to one mirror, and a loop with hidden files has two.
	s.Project = a.mirror.dir
	s.Token = a.assignment.Token
	s.Loop = fmt.Sprintf("%s%s-%.8s", a.loopPrefix(), s.Loop, a.assignment.Mirror)
	s.Env, err = a.environment()
	if err != nil {
		return s, err
	}
	a.mirrorsMu.Lock()
	_ = touch(filepath.Join(a.Home.Trees(), s.Loop)) // A loop that is new here has none.
	err = a.mirror.prepare(ctx, a.assignment)
	a.mirrorsMu.Unlock()
	if err != nil {
		return s, err
	}
	return s, a.mirror.receive(ctx, a.assignment, func(w packRequest, take func(io.Reader) error) error {
		return a.holder.call(ctx, "code", w, nil, take)
	})
}

// environment is the worker's own, with its env_file.
func (h *workerProcess) environment() ([]string, error) {
	settings, _ := h.config.Current()
	extra, err := settings.Env()
	return slices.Concat(h.Env, extra), err
}

func (a *attempt) deliver(ctx context.Context, d delivery) (err error) {
	s := a.assignment.Step
	if s.Turn == nil || d.Result.Commit == "" {
		return a.holder.call(ctx, "deliver", d, nil, nil)
	}
	d.Aside, err = a.mirror.aside(ctx, s.Turn.Ref)
	if err != nil {
		return err
	}
	return a.holder.call(ctx, "deliver", d, func(w io.Writer) error {
		return pack(ctx, a.mirror.repo, w, d.commits(), []string{s.Commit})
	}, nil)
}
