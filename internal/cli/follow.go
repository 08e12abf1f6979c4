package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

func detachFlag(cmd *cobra.Command, detach *bool) {
	cmd.Flags().BoolVarP(detach, "detach", "d", false, "return at once, and let the loop run in the background")
}

// followUnless follows a loop that this command has set going, and so owns:
// Ctrl+C stops it.
func (a *app) followUnless(detach bool, m api.Moved) error {
	if detach {
		return a.print(m.View, func() { a.brief(m.View) })
	}
	after, err := a.follow(m.View.ID, m.After)
	if a.ctx.Err() == nil {
		return a.concludeAndOffer(m.View.ID, err)
	}
	a.ctx = context.WithoutCancel(a.ctx)
	a.tell("Stopping, and saving the work so far. Press Ctrl+C again to leave that to the server.")
	_, err = call(a, api.Stop, api.Target{Ref: ops.Ref{Name: m.View.ID}})
	if err == nil {
		_, err = a.follow(m.View.ID, after)
	}
	if _, rested := errors.AsType[exitCode](a.conclude(m.View.ID, err)); !rested {
		return err
	}
	return exitCode(exitInterrupted)
}

// conclude shows how a loop came to rest, and gives that as the exit code.
func (a *app) conclude(id string, err error) error {
	d, err := a.showResult(id, err)
	if err != nil {
		return err
	}
	return exitCode(d.ExitCode())
}

// concludeAndOffer is conclude, but a person at the terminal can go on from review. The exit code is that of the last rest.
func (a *app) concludeAndOffer(id string, err error) error {
	d, err := a.showResult(id, err)
	var moved *api.Moved
	if err == nil && a.mayOffer(d.View) {
		moved, err = a.offerNextStep(d)
	}
	switch {
	case err != nil:
		return err
	case moved != nil:
		return a.followUnless(false, *moved)
	}
	return exitCode(d.ExitCode())
}

func (a *app) showResult(id string, err error) (ops.Detail, error) {
	if err != nil {
		return ops.Detail{}, err
	}
	d, err := call(a, api.Show, ops.Ref{Name: id})
	d.Run = followedRun(d)
	if err == nil {
		err = a.print(d, func() { a.card(d) })
	}
	return d, err
}

// frame is the least time between two looks at a loop, so that following a
// quick one does not slow it down.
const frame = 80 * time.Millisecond

// maxReconnects stops a command from starting a server that keeps dying.
const maxReconnects = 5

// follow shows a loop's lines until it rests, and returns the last one's number.
func (a *app) follow(id string, after int64) (int64, error) {
	w := ops.Watch{Ref: ops.Ref{Name: id}, After: after, Live: a.err.terminal}
	defer a.err.write()
	var last ops.Progress
	for reconnects := 0; ; {
		began := time.Now()
		p, err := a.watch(w, last)
		if errors.Is(err, api.ErrUnreachable) && a.ctx.Err() == nil && reconnects < maxReconnects {
			a.client, w.Mark = nil, 0
			reconnects++
			time.Sleep(frame << reconnects)
			continue
		}
		if err != nil {
			return w.After, err
		}
		for _, line := range p.Lines {
			if !a.onCard(p.View, line) {
				a.err.line(lineSpans(line, a.err.terminal)...)
			}
			w.After = line.Seq
		}
		last, w.Mark = p, p.Mark
		if !p.View.Busy && p.Mark != 0 {
			return w.After, nil
		}
		a.pinStatus(p)
		time.Sleep(frame - time.Since(began))
	}
}

// onCard reports whether a line only says what the card is about to, on the same screen.
func (a *app) onCard(v loop.View, l loop.Line) bool {
	return a.out.terminal && !a.json && !v.Busy && v.Cause != "" && strings.HasSuffix(l.Text, v.Cause)
}

// watch waits for progress. In a terminal it keeps the clock ticking meanwhile.
func (a *app) watch(w ops.Watch, last ops.Progress) (ops.Progress, error) {
	client, err := a.connect()
	if err != nil {
		return last, err
	}
	var p ops.Progress
	done := make(chan struct{})
	go func() {
		defer close(done)
		p, err = api.Watch.Call(a.ctx, client, w)
	}()
	for {
		select {
		case <-done:
			return p, err
		case <-time.After(spin):
			a.pinStatus(last)
		}
	}
}

const spin = 120 * time.Millisecond

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// pinStatus draws the live view.
func (a *app) pinStatus(p ops.Progress) {
	v := p.View
	if !a.err.terminal || v.ID == "" {
		return
	}
	head := []span{cyan.f("%c ", spinner[time.Now().UnixMilli()/spin.Milliseconds()%int64(len(spinner))]), bold.of(view.Position(v)),
		plain.of("  ")}
	head = append(head, segments(v.Checks)...)
	if r := v.LastRun; r != nil {
		v.Since, v.Tokens, v.CostUSD = r.StartedAt, 0, 0 // Only this run's time and cost matter now.
	}
	head = append(head, dim.f("  %s", text.Facts(age(v.Since), v.Spent().Plus(p.Live.Usage).Words())))
	if running := a.runningTasks(v); len(running) > 0 {
		a.err.pin(append([][]span{nil, head}, running...)...)
		return
	}
	doing := v.Detail
	if v.Kind == spec.KindScheduled && v.Step == nil {
		doing = "Checking and landing its changes"
	}
	if v.Step != nil && v.Reason != loop.ReasonNoWorker {
		phase := v.Step.Kind.Doing()
		if p.Live.SettingUp {
			phase = "Setting up"
		}
		doing = fmt.Sprintf("%s %s  %s", phase, age(v.Step.StartedAt), p.Live.Activity)
	}
	a.err.pin(nil, head, []span{dim.of("  " + doing)})
}

var tones = map[loop.Tone]span{loop.Good: green.of("✓ "), loop.Bad: red.of("✗ "), loop.Warn: yellow.of("! "), loop.Info: dim.of("· ")}

func lineSpans(l loop.Line, terminal bool) []span {
	if !terminal {
		return []span{plain.of(l.Text)}
	}
	return []span{tones[l.Tone], plain.of(l.Text)}
}

func (a *app) wait() *cobra.Command {
	return a.command("wait [NAME]", "Follow a loop until it finishes or needs you", "rondo wait iso-weeks && rondo approve iso-weeks",
		func(args []string) error {
			d, err := call(a, api.Show, a.ref(args[0]))
			if err != nil {
				return err
			}
			_, err = a.follow(d.ID, d.LastLine)
			if a.ctx.Err() != nil {
				a.tell("The loop goes on; `rondo stop %s` stops it.", d.Slug)
			}
			return a.conclude(d.ID, err)
		})
}

// untilStepEnds waits in silence for the end of the running step.
func (a *app) untilStepEnds(v loop.View) (loop.View, error) {
	step := v.Step.ID
	return a.watchWhile(v, func(v loop.View) bool { return v.Step != nil && v.Step.ID == step })
}

// watchWhile waits in silence for as long as something is true of a loop.
func (a *app) watchWhile(v loop.View, holds func(loop.View) bool) (loop.View, error) {
	w := ops.Watch{Ref: ops.Ref{Name: v.ID}, After: math.MaxInt64}
	for holds(v) {
		p, err := call(a, api.Watch, w)
		if err != nil {
			return v, err
		}
		v, w.Mark = p.View, p.Mark
	}
	return v, nil
}
