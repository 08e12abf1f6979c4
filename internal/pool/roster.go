package pool

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/step"
)

// absence is how long a worker stays on the roster after its last hello.
const absence = 4 * pulse

// roster is who has said hello lately. No step depends on it: it serves people,
// and spares a step the wait for a warm worker that is gone.
type roster struct {
	mu      sync.Mutex
	members map[string]step.Worker // by ID
	last    map[string]string      // the ID of each loop's latest worker
	pruned  time.Time
}

func (r *roster) hear(h hello) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.members == nil {
		r.members = map[string]step.Worker{}
	}
	h.Worker.Seen, h.Worker.Steps = time.Now(), []step.Held{}
	r.members[h.ID] = h.Worker
	if h.Leaving {
		delete(r.members, h.ID)
	}
	if time.Since(r.pruned) > time.Hour {
		r.pruned = time.Now()
		maps.DeleteFunc(r.members, func(_ string, w step.Worker) bool { return !present(w) })
		maps.DeleteFunc(r.last, func(_, id string) bool { return !present(r.members[id]) })
	}
}

func present(w step.Worker) bool { return time.Since(w.Seen) < absence }

func serves(w step.Worker, pool string) bool { return present(w) && w.Pool == pool && !w.Draining }

func (r *roster) staffs(pool string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, w := range r.members {
		if serves(w, pool) {
			return true
		}
	}
	return false
}

func (r *roster) took(loopID, workerID string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last == nil {
		r.last = map[string]string{}
	}
	r.last[loopID] = workerID
}

// warm returns the ID of the worker that has a loop's workspace, if it could take a step.
func (r *roster) warm(loopID, pool string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if id := r.last[loopID]; serves(r.members[id], pool) {
		return id
	}
	return ""
}

// Workers lists the workers by pool and name, with the steps that they hold.
func (x *Executor) Workers() []step.Worker {
	x.mu.Lock()
	flights := slices.Collect(maps.Values(x.flights))
	x.mu.Unlock()
	held := map[string][]step.Held{}
	for _, f := range flights {
		if r, _ := f.look(); r.Holder != "" && r.Result.End == "" {
			held[r.Worker.ID] = append(held[r.Worker.ID], step.Held{Loop: f.Loop, Step: f.ID, Since: r.Since})
		}
	}

	x.roster.mu.Lock()
	defer x.roster.mu.Unlock()
	workers := []step.Worker{}
	for id, w := range x.roster.members {
		// One that has gone quiet shows for as long as a step waits on it.
		w.Steps = append([]step.Held{}, held[id]...)
		if present(w) || len(w.Steps) > 0 {
			slices.SortFunc(w.Steps, func(a, b step.Held) int { return a.Since.Compare(b.Since) })
			workers = append(workers, w)
		}
	}
	slices.SortFunc(workers, func(a, b step.Worker) int { return cmp.Or(cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Name, b.Name)) })
	return workers
}
