package pool

import (
	"context"
	"sync/atomic"

	"go.temporal.io/sdk/worker"

	"github.com/rondo/rondo/internal/broadcast"
)

// slots is the one limit of a worker's two queues, as a worker.SlotSupplier. The
// SDK's own would set a slot aside for each poll, and a single slot would then
// starve one queue. Here both poll while any is free, and a step that arrives
// too late for it is declined.
type slots struct {
	size  int64
	used  atomic.Int64
	freed broadcast.Signal
}

func (s *slots) take() bool {
	if s.used.Add(1) > s.size {
		s.free()
		return false
	}
	return true
}

func (s *slots) free() {
	s.used.Add(-1)
	s.freed.Notify()
}

// lend frees a slot until takeBack is called. The worker may then run one step more than its limit, until one ends.
func (s *slots) lend() (takeBack func()) {
	s.free()
	return func() { s.used.Add(1) }
}

func (s *slots) ReserveSlot(ctx context.Context, _ worker.SlotReservationInfo) (*worker.SlotPermit, error) {
	for {
		_, freed := s.freed.Listen()
		if s.used.Load() < s.size {
			return &worker.SlotPermit{}, nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (*slots) TryReserveSlot(worker.SlotReservationInfo) *worker.SlotPermit { return nil }
func (*slots) MarkSlotUsed(worker.SlotMarkUsedInfo)                         {}
func (*slots) ReleaseSlot(worker.SlotReleaseInfo)                           {}
func (s *slots) MaxSlots() int                                              { return int(s.size) }
