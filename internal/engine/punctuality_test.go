package engine

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/store"
)

var schedules = flag.Int("schedules", 0, "how many schedules TestPunctuality keeps, on the real clock")

// TestPunctuality measures how late runs are claimed, with one due each 50 ms.
func TestPunctuality(t *testing.T) {
	if *schedules == 0 {
		t.Skip("a measurement; give -schedules")
	}
	repo := gittest.New(t, gittest.Files{"n": "base"})
	o := openOffice(t, newClerk(), repo.Dir, "")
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
