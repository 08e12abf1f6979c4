package engine_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rondo/rondo/internal/git/gittest"
)

// A bubble has one clock, so here the test looks at it in the engine's place:
// not at all during a sleep, and often during a backlog.
func TestOnlyASleepMakesALateRunMissed(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"n": "base"})
	for _, c := range []struct {
		name  string
		pause time.Duration
		want  string
	}{{"asleep", 8*time.Hour + 30*time.Minute, "missed"}, {"busy", 10 * time.Second, "completed"}} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				o := startServer(t, newSteadyExecutor(), repo.Dir, "")
				id := o.schedule(c.name, "hourly", "UTC")
				o.shutDown()
				o.load()
				o.engine.WakeAt(time.Now().Add(70*time.Minute), c.pause)
				time.Sleep(11 * time.Minute)
				if got := strings.Join(o.statuses(id), " "); got != c.want {
					t.Error(got)
				}
			})
		})
	}
}
