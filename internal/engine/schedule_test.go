package engine

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/transcript"
)

// clerk is an executor whose turns take ten minutes, and add a line to the memory.
// The project is real: time in a bubble stands still while git runs.
type clerk struct {
	mu     sync.Mutex
	starts map[string][]time.Time
}

func (c *clerk) Cancel(string) {}
func (c *clerk) Rest(string)   {}

func (c *clerk) Run(ctx context.Context, s step.Step, sink transcript.Sink) (loop.Result, error) {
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
		return loop.Result{End: loop.EndFinished, Notes: new(s.Turn.Notes + "seen\n"), Usage: loop.Usage{CostUSD: 1}}, nil
	}
}

// office is a home whose engine can be stopped and started.
type office struct {
	*Engine
	t        testing.TB
	clerk    *clerk
	project  string
	shutDown func()
}

func openOffice(t testing.TB, project, settings string) *office {
	h := home.At(t.TempDir())
	if err := os.WriteFile(h.Config, []byte("notices: {desktop: false}\n"+settings), 0o600); err != nil {
		t.Fatal(err)
	}
	records, err := store.Open(t.Context(), h.Database())
	if err != nil {
		t.Fatal(err)
	}
	o := &office{t: t, project: project, clerk: &clerk{starts: map[string][]time.Time{}}}
	o.Engine = &Engine{Options: Options{
		Home: h, Store: records, Config: config.Open(h.Config), Executor: o.clerk, Workspaces: step.NewLocal(h, ""),
		Env: []string{"PATH=" + os.Getenv("PATH")}, Resume: true,
	}}
	o.boot()
	t.Cleanup(func() { o.shutDown(); records.Close() })
	return o
}

func (o *office) boot() {
	ctx, cancel := context.WithCancel(o.t.Context())
	e, err := New(ctx, o.Options)
	if err != nil {
		o.t.Fatal(err)
	}
	o.Engine, o.shutDown = e, func() { cancel(); e.Wait() }
	e.Start()
}

func lookSpec(name, when, zone string) loop.Spec {
	s := loop.Defaults(loop.KindScheduled)
	s.Name, s.Text, s.Agent, s.Permission, s.Schedule, s.TZ = name, "Look", "cmd:true", loop.Full, when, zone
	return s
}

func (o *office) schedule(name, when, zone string) string {
	made, err := o.Create(o.t.Context(), loop.Owner, Creation{Dir: o.project, Spec: lookSpec(name, when, zone)})
	if err != nil {
		o.t.Fatal(err)
	}
	return made.View.ID
}

func (o *office) statuses(id string) (statuses []string) {
	synctest.Wait()
	runs, err := o.Runs(o.t.Context(), Ref{Name: id})
	if err != nil {
		o.t.Fatal(err)
	}
	for _, r := range slices.Backward(runs) {
		statuses = append(statuses, string(r.Status))
	}
	return statuses
}

func TestAYearOfRuns(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"n": "base"})
	synctest.Test(t, func(t *testing.T) {
		zone, _ := calendar.Zone("America/New_York")
		o := openOffice(t, repo.Dir, "")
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
			for _, at := range o.clerk.starts[id] {
				got = append(got, at.In(zone).Format(time.DateTime))
			}
			for day := time.Date(2027, 1, 3, hour, 30, 0, 0, time.UTC); day.Year() == 2027; day = day.AddDate(0, 0, 7) {
				want = append(want, strings.Replace(day.Format(time.DateTime), "03-14 02:30", "03-14 03:00", 1))
			}
			if !slices.Equal(got, want) {
				t.Errorf("ran at %q, want %q", got, want)
			}
			memory, err := o.Memory(t.Context(), MemoryQuery{Ref: Ref{Name: id}})
			if err != nil || memory.Number != 52 || memory.Text != strings.Repeat("seen\n", 52) {
				t.Errorf("the memory is %+v, %v", memory, err)
			}
			stored, _ := o.Store.Runs(t.Context(), id)
			logs, _ := os.ReadDir(o.Home.Logs(id))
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
		o := openOffice(t, repo.Dir, "")
		var ids []string
		for i := range 10 {
			ids = append(ids, o.schedule(fmt.Sprint("loop ", i), "hourly", "UTC"))
		}
		time.Sleep(10*time.Hour + 30*time.Minute)
		completed := 0
		for _, id := range ids {
			if history := strings.Join(o.statuses(id), " "); strings.Count(history, "ed") != 10 || strings.Contains(history, "skipped skipped skipped skipped") {
				t.Errorf("a loop was passed over for too long: %s", history)
			} else {
				completed += strings.Count(history, "completed")
			}
		}
		if completed != 30 {
			t.Errorf("%d runs in ten hours", completed)
		}
	})
}

func TestRestartsNeitherDoubleNorMakeUpRuns(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"n": "base"})
	synctest.Test(t, func(t *testing.T) {
		o := openOffice(t, repo.Dir, "run_slots: 1")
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
		if got := strings.Join(o.statuses(id), " "); got != "interrupted completed missed completed" || len(o.clerk.starts[id]) != 3 {
			t.Errorf("%s, started at %v", got, o.clerk.starts[id])
		}
	})
}

func TestTheDailyBudgetHoldsUntilTomorrow(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"n": "base"})
	synctest.Test(t, func(t *testing.T) {
		o := openOffice(t, repo.Dir, "daily_budget: 2")
		year, month, day := time.Now().Date()
		time.Sleep(time.Until(time.Date(year, month, day+1, 20, 30, 0, 0, time.Local)))
		id := o.schedule("look", "hourly", "") // The day is the machine's, and so is the default zone.
		time.Sleep(4*time.Hour - time.Second)
		if got := strings.Join(o.statuses(id), " "); got != "completed completed skipped completed" {
			t.Error(got)
		}
	})
}

var schedules = flag.Int("schedules", 0, "how many schedules TestPunctuality keeps, on the real clock")

// TestPunctuality measures how late runs are claimed, with one due each 50 ms.
func TestPunctuality(t *testing.T) {
	if *schedules == 0 {
		t.Skip("a measurement; give -schedules")
	}
	repo := gittest.New(t, gittest.Files{"n": "base"})
	o := openOffice(t, repo.Dir, "")
	o.shutDown()
	const due = 200
	first, times := time.Now().Add(5*time.Second).Round(0), map[string]time.Time{}
	err := o.Store.Write(func(tx *store.Tx) {
		for i := range *schedules {
			id := fmt.Sprint("loop-", i)
			l := loop.New(id, id, repo.Dir, lookSpec(id, "daily 09:00", "Europe/Madrid"), time.Now())
			if l.WakeAt = first.Add(time.Hour); i < due {
				l.WakeAt = first.Add(time.Duration(i) * 50 * time.Millisecond)
				times[id] = l.WakeAt
			}
			tx.PutLoop(l)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	o.boot()
	var late []time.Duration
	for i := range min(due, *schedules) {
		en := o.entry(fmt.Sprint("loop-", i))
		for _, changed := en.changed.Listen(); en.loop().Scheduled.Runs == 0; _, changed = en.changed.Listen() {
			<-changed
		}
		late = append(late, time.Since(times[en.loop().ID]))
	}
	slices.Sort(late)
	began := time.Now()
	o.dueBy(began)
	o.drainQueue()
	t.Logf("claimed on disk after: median %v, 99th percentile %v, most %v; an idle look at the clock takes %v in each %v",
		late[len(late)/2], late[len(late)*99/100], late[len(late)-1], time.Since(began), maxNap)
}
