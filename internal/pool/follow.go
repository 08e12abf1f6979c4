package pool

import (
	"context"
	"errors"
	"fmt"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
)

// pollInterval is how often a remote step is checked for a missing or silent worker.
const pollInterval = 2 * time.Second

var errReissued = errors.New("the step has a new ticket")

// follow dispatches a step, and waits for its result or its loss.
func (x *Executor) follow(ctx context.Context, conn *connection, f *remoteStep) (loop.Result, error) {
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	first, _ := f.snapshot()
	id := f.ID + "." + digest(first.Code)[:8]
	sent, closed := make(chan struct{}), make(chan error, 1)
	go func() { closed <- x.dispatch(watching, conn, f, id, first.Code, sent) }()

	abandon := func(why string) loop.Result {
		go conn.sendBestEffort(func(ctx context.Context) error { return conn.TerminateWorkflow(ctx, id, "", why) })
		return f.end(loop.EndLost, why)
	}
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	stopped := f.stopped
	for {
		r, silence := f.snapshot()
		switch {
		case r.Result.End != "":
			return r.Result, nil
		case r.Holder == "" && f.stopping():
			return abandon("stopped"), nil
		case r.Holder != "" && silence > 2*conn.heartbeatTimeout:
			// Temporal is down too, or the worker reaches only Temporal.
			return abandon(fmt.Sprintf("the worker %s has not reached the server for %s", r.Worker.Name, text.Roughly(silence))), nil
		case r.Holder != "" && f.waiting:
			f.waiting = false
			x.Placed(f.Step, false)
		}
		select {
		case <-ctx.Done():
			return loop.Result{}, ctx.Err()
		case <-f.changed:
		case <-sent:
			sent = nil
		case <-stopped:
			stopped = nil
			go conn.sendBestEffort(func(ctx context.Context) error { return conn.CancelWorkflow(ctx, id, "") })
		case err := <-closed:
			if ctx.Err() != nil {
				return loop.Result{}, ctx.Err()
			}
			// A worker that took the ticket and never claimed the step has run nothing, so another can try.
			if _, silent := errors.AsType[*temporal.TimeoutError](err); silent && f.reissue() {
				return loop.Result{}, errReissued
			}
			return f.end(loop.EndLost, describeLoss(r.Worker, err)), nil
		case <-ticker.C:
			if r.Holder == "" && !f.waiting && (sent != nil || !x.workerList.hasWorkerFor(f.Pool)) {
				f.waiting = true
				x.Placed(f.Step, true)
			}
		}
	}
}

// dispatch starts the step's workflow, or finds it, and returns how it closed.
// It outlasts any outage of Temporal.
func (x *Executor) dispatch(ctx context.Context, conn *connection, f *remoteStep, id, code string, sent chan<- struct{}) (closed error) {
	p := placement{Ticket: ticket{f.Loop, f.ID, code}, Pool: poolQueue(x.id(), f.Pool), HeartbeatTimeout: conn.heartbeatTimeout}
	if host := x.workerList.lastWorker(f.Loop, f.Pool); host != "" {
		p.Warm = hostQueue(x.id(), host)
	}
	options := client.StartWorkflowOptions{
		ID: id, TaskQueue: serverQueue(x.id()), WorkflowIDReusePolicy: enumspb.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
	}
	var run client.WorkflowRun
	err := retry(ctx, func(err error) { f.notice("Temporal does not take the step, which waits until it does: %v", err) }, func() (err error) {
		run, err = conn.ExecuteWorkflow(ctx, options, placeWorkflow, p)
		return err
	})
	if err != nil {
		return err
	}
	close(sent)
	err = retry(ctx, func(error) {}, func() error {
		closed = run.Get(ctx, nil)
		_, failed := errors.AsType[*temporal.WorkflowExecutionError](closed)
		if _, unknown := errors.AsType[*serviceerror.NotFound](closed); failed || unknown {
			return nil
		}
		return closed
	})
	return errors.Join(closed, err)
}

// sendBestEffort makes a request whose failure needs no answer: a worker also learns from
// the server that its step is to stop, or is no longer its own.
func (l *connection) sendBestEffort(request func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), l.heartbeatTimeout)
	defer cancel()
	_ = request(ctx)
}

func describeLoss(w identity, err error) string {
	who := "a worker"
	if w.Name != "" {
		who = "the worker " + w.Name
	}
	if _, silent := errors.AsType[*temporal.TimeoutError](err); silent {
		return who + " fell silent"
	}
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return who + " gave the step up: " + failure.Message()
	}
	return who + " was lost"
}
