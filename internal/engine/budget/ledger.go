// Package budget holds all agents' turns, those of loops and of chats, to the
// daily limits of config.yaml.
//
// Spend is counted as it is reported, so a running turn may have spent some that
// is not yet known: one request's worth, or a whole turn's if its agent reports
// only at the end. The ledger learns how large such a jump is, sets one aside
// for each running turn, and starts another turn only if the rest covers its jump.
package budget

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/broadcast"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/store"
)

// Ledger counts today's spend. Whoever runs a turn still stores its total when
// it ends; the ledger reads the store only when a day or a server starts.
type Ledger struct {
	store  *store.Store
	config *config.File
	// changed wakes the turns that wait to start.
	changed broadcast.Signal

	mu sync.Mutex
	// day is the date that spent and jumps are for. It is empty until the store has been read.
	day   string
	spent spec.Usage
	// jumps holds the most that one report has added. A missing entry is not known yet.
	jumps   map[jumpKey]float64
	running map[*Turn]struct{}
}

type jumpKey struct {
	profile spec.Profile
	role    spec.Role
	meter   *meter
}

// New returns the ledger of a server.
func New(s *store.Store, c *config.File) *Ledger {
	return &Ledger{store: s, config: c, jumps: map[jumpKey]float64{}, running: map[*Turn]struct{}{}}
}

// Spent reports whether a daily limit has been reached.
func (l *Ledger) Spent() (bool, error) {
	set := limits(l.settings())
	if len(set) == 0 {
		return false, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.openDay(); err != nil {
		return false, err
	}
	for _, limit := range set {
		if l.left(limit) <= 0 {
			return true, nil
		}
	}
	return false, nil
}

func (l *Ledger) settings() config.Config {
	c, _ := l.config.Current() // While the file is wrong, the last good limits hold.
	return c
}

// openDay reads today's spend, unless that has been done.
func (l *Ledger) openDay() error {
	now := time.Now()
	today := now.Format(time.DateOnly)
	if l.day == today {
		return nil
	}
	days, err := l.store.Spend(context.Background(), now)
	if err != nil {
		return fmt.Errorf("today's spend could not be read from the store: %w", err)
	}
	l.day = today
	l.spent = spec.Usage{}
	clear(l.jumps)
	for _, day := range days {
		if day.Day == today {
			l.spent = day.Usage
		}
	}
	// The store counts a turn on the day that it ends.
	for t := range l.running {
		l.spent = l.spent.Plus(t.reported)
	}
	return nil
}

func (l *Ledger) left(limit limit) float64 { return limit.amount - limit.of(l.spent) }

// setAside returns what the running turns may have spent without having reported it.
func (l *Ledger) setAside(m *meter) (sum float64) {
	for t := range l.running {
		jump, known := l.jumps[t.jumpKey(m)]
		if !known && m.reportedBy(t.Agent) {
			jump = m.assumedJump
		}
		sum += jump
	}
	return sum
}
