package pool

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/step"
)

// workerTimeout is how long a worker stays listed after its last status.
const workerTimeout = 4 * heartbeatInterval

// workerList holds the workers that have reported their status lately. No step depends on it: it serves people,
// and spares a step the wait for a warm worker that is gone.
type workerList struct {
	mu      sync.Mutex
	members map[string]step.Worker // by ID
	last    map[string]string      // the ID of each loop's latest worker
	pruned  time.Time
}

func (r *workerList) update(h workerStatus) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.members == nil {
		r.members = map[string]step.Worker{}
	}
	h.Worker.Seen, h.Worker.Steps = time.Now(), []step.RunningStep{}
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

func present(w step.Worker) bool { return time.Since(w.Seen) < workerTimeout }

func serves(w step.Worker, pool string) bool { return present(w) && w.Pool == pool && !w.Draining }

func (r *workerList) hasWorkerFor(pool string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, w := range r.members {
		if serves(w, pool) {
			return true
		}
	}
	return false
}

func (r *workerList) recordClaim(loopID, workerID string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last == nil {
		r.last = map[string]string{}
	}
	r.last[loopID] = workerID
}

// lastWorker returns the ID of the worker that has a loop's workspace, if it could take a step.
func (r *workerList) lastWorker(loopID, pool string) string {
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
	running := slices.Collect(maps.Values(x.running))
	x.mu.Unlock()
	held := map[string][]step.RunningStep{}
	for _, f := range running {
		if r, _ := f.snapshot(); r.Holder != "" && r.Result.End == "" {
			held[r.Worker.ID] = append(held[r.Worker.ID], step.RunningStep{Loop: f.Loop, Step: f.ID, Since: r.Since})
		}
	}

	x.workerList.mu.Lock()
	defer x.workerList.mu.Unlock()
	workers := []step.Worker{}
	for id, w := range x.workerList.members {
		// A silent worker is listed for as long as it has a step.
		w.Steps = append([]step.RunningStep{}, held[id]...)
		if present(w) || len(w.Steps) > 0 {
			slices.SortFunc(w.Steps, func(a, b step.RunningStep) int { return a.Since.Compare(b.Since) })
			workers = append(workers, w)
		}
	}
	slices.SortFunc(workers, func(a, b step.Worker) int { return cmp.Or(cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Name, b.Name)) })
	return workers
}
