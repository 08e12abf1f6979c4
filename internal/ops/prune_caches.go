package ops

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/runner"
)

// cacheRest is how long the caches of a project without loops must have been left alone
// before they go. Chats use them too, and only their files' times show that.
const cacheRest = 24 * time.Hour

// pruneCaches removes the caches of projects that have had no loop and no use since the cutoff, and holds the rest to their limit.
func (o *Ops) pruneCaches(ctx context.Context, p *Pruned, cutoff time.Time, over func(*loop.Loop) bool) {
	h := o.machine.Home
	wanted, busy := map[string]bool{}, map[string]bool{}
	for _, l := range o.Loops(func(l *loop.Loop) bool { return !over(l) }) {
		dir := h.Caches(l.Project)
		wanted[dir] = true
		busy[dir] = busy[dir] || l.Busy()
	}
	remove := func(dir string) {
		if !p.dry {
			dir = h.MoveToTrash(dir)
		}
		p.remove(dir)
	}
	limit := o.machine.Settings().CacheLimit()
	entries, _ := os.ReadDir(h.AllCaches())
	for _, entry := range entries {
		dir := filepath.Join(h.AllCaches(), entry.Name())
		if wanted[dir] || ctx.Err() != nil {
			continue
		}
		m := home.Measure(dir)
		if !m.Changed.Before(cutoff) || time.Since(m.Changed) <= cacheRest {
			continue
		}
		remove(dir)
		if p.dry {
			// They are still there, and must not be counted again.
			busy[dir] = true
			limit += m.Bytes
		}
	}
	runner.TrimCaches(ctx, h, limit, busy, remove)
}
