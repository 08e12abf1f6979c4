package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/transcript"
)

// steadyExecutor is an executor whose turns take ten minutes, and add a line to the memory.
// The project is real: time in a bubble stands still while git runs.
type steadyExecutor struct {
	mu     sync.Mutex
	starts map[string][]time.Time
}

func newSteadyExecutor() *steadyExecutor { return &steadyExecutor{starts: map[string][]time.Time{}} }

func (c *steadyExecutor) Cancel(string) {}
func (c *steadyExecutor) Rest(string)   {}

func (*steadyExecutor) Snapshot(context.Context, string) (loop.Result, error) {
	return loop.Result{}, errors.ErrUnsupported
}

func (c *steadyExecutor) Run(ctx context.Context, s step.Step, sink transcript.Sink) (loop.Result, error) {
	if s.Rejoin {
		return loop.Result{End: loop.EndInterrupted}, nil
	}
	c.mu.Lock()
	c.starts[s.Loop] = append(c.starts[s.Loop], time.Now())
	c.mu.Unlock()
	sink(transcript.Entry{Kind: transcript.Text, Text: "Working"})
	select {
	case <-ctx.Done():
		return loop.Result{}, ctx.Err() // As in a crash, nothing is recorded.
	case <-time.After(10 * time.Minute):
		return loop.Result{End: loop.EndFinished, Notes: new(s.Turn.Notes + "seen\n"), Usage: spec.Usage{CostUSD: 1}}, nil
	}
}

func TestAYearOfRuns(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"n": "base"})
	synctest.Test(t, func(t *testing.T) {
		zone, _ := calendar.Zone("America/New_York")
		executor := newSteadyExecutor()
		o := startServer(t, executor, repo.Dir, "")
		o.shutDown()
		time.Sleep(time.Until(time.Date(2027, 1, 1, 0, 0, 0, 0, zone)))
		o.boot()
		// On one of these Sundays 2:30 never comes, and on another 1:30 comes twice.
		spring, autumn := o.schedule("spring", "sun 2:30", zone.String()), o.schedule("autumn", "sun 1:30", zone.String())
		for month := range 12 {
			time.Sleep(time.Until(time.Date(2027, time.Month(2+month), 1, 0, 0, 0, 0, zone)))
			o.shutDown()
			o.boot()
		}
		synctest.Wait()

		for id, hour := range map[string]int{spring: 2, autumn: 1} {
			var got, want []string
			for _, at := range executor.starts[id] {
				got = append(got, at.In(zone).Format(time.DateTime))
			}
			for day := time.Date(2027, 1, 3, hour, 30, 0, 0, time.UTC); day.Year() == 2027; day = day.AddDate(0, 0, 7) {
				want = append(want, strings.Replace(day.Format(time.DateTime), "03-14 02:30", "03-14 03:00", 1))
			}
			if !slices.Equal(got, want) {
				t.Errorf("ran at %q, want %q", got, want)
			}
			memory, err := o.Memory(t.Context(), ops.MemoryQuery{Ref: ops.Ref{Name: id}})
			if err != nil || memory.Number != 52 || memory.Text != strings.Repeat("seen\n", 52) {
				t.Errorf("the memory is %+v, %v", memory, err)
			}
			stored, _ := o.Machine.Store.Runs(t.Context(), id)
			logs, _ := os.ReadDir(o.Machine.Home.Logs(id))
			refs := strings.Fields(repo.Git("for-each-ref", "--format=%(refname)", "refs/rondo/"+id))
			if len(stored) != loop.MaxRuns || len(logs) != loop.MaxRuns || len(refs) != loop.MaxRuns || stored[0].Number != 52 {
				t.Errorf("%d records, %d transcripts and %d refs are kept", len(stored), len(logs), len(refs))
			}
		}
	})
}

func TestTenLoopsShareThreeSlots(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"n": "base"})
	synctest.Test(t, func(t *testing.T) {
		o := startServer(t, newSteadyExecutor(), repo.Dir, "")
		var ids []string
		for i := range 10 {
			ids = append(ids, o.schedule(fmt.Sprint("loop ", i), "hourly", "UTC"))
		}
		// Seven of them are waiting for a slot when the server restarts.
		time.Sleep(time.Hour + 5*time.Minute)
		o.shutDown()
		o.boot()
		time.Sleep(110 * time.Minute)
		histories := map[string]int{}
		for _, id := range ids {
			histories[strings.Join(o.statuses(id), " ")]++
		}
		if histories["interrupted completed"] != 3 || histories["completed completed"] != 7 {
			t.Errorf("in two hours: %v", histories)
		}
	})
}

func TestLoopsTakeTurnsAtTooFewSlots(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"n": "base"})
	synctest.Test(t, func(t *testing.T) {
		o := startServer(t, newSteadyExecutor(), repo.Dir, "run_slots: 1")
		var ids []string
		for i := range 3 {
			ids = append(ids, o.schedule(fmt.Sprint("loop ", i), "*/15 * * * *", "UTC"))
		}
		time.Sleep(2 * time.Hour)
		for _, id := range ids {
			if history := strings.Join(o.statuses(id), " "); strings.Count(history, "completed") < 3 {
				t.Errorf("a loop was passed over: %s", history)
			}
		}
	})
}

func TestRestartsNeitherDoubleNorMakeUpRuns(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"n": "base"})
	synctest.Test(t, func(t *testing.T) {
		executor := newSteadyExecutor()
		o := startServer(t, executor, repo.Dir, "run_slots: 1")
		id := o.schedule("look", "hourly", "UTC")
		// Down in the instant that a run starts, just after one, and for a whole night.
		for _, c := range []struct{ up, down time.Duration }{{time.Hour, 0}, {70 * time.Minute, 0}, {time.Minute, 8 * time.Hour}} {
			time.Sleep(c.up)
			synctest.Wait()
			o.shutDown()
			time.Sleep(c.down)
			o.boot()
		}
		time.Sleep(time.Hour)
		if got := strings.Join(o.statuses(id), " "); got != "interrupted completed missed completed" || len(executor.starts[id]) != 3 {
			t.Errorf("%s, started at %v", got, executor.starts[id])
		}
	})
}

func TestTheDailyBudgetHoldsUntilTomorrow(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"n": "base"})
	synctest.Test(t, func(t *testing.T) {
		o := startServer(t, newSteadyExecutor(), repo.Dir, "daily_budget: 2")
		year, month, day := time.Now().Date()
		time.Sleep(time.Until(time.Date(year, month, day+1, 20, 30, 0, 0, time.Local)))
		id := o.schedule("look", "hourly", "") // The day is the machine's, and so is the default zone.
		time.Sleep(4*time.Hour - time.Second)
		if got := strings.Join(o.statuses(id), " "); got != "completed completed skipped completed" {
			t.Error(got)
		}
	})
}
