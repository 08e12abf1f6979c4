package ops

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// maxCacheBytes is what the caches of all projects may take up together.
const maxCacheBytes = 10 << 30

// cacheRest is how long caches must have been left alone before they go. Chats
// use them too, and only their files' times show that.
const cacheRest = 24 * time.Hour

func (o *Ops) cacheFolder() string { return filepath.Dir(o.machine.Home.Caches("")) }

// pruneCaches removes the caches that have had no loop and no use since the cutoff. If the rest are
// over the limit it also removes those that were used longest ago, unless a loop is at work in them.
func (o *Ops) pruneCaches(ctx context.Context, p *Pruned, cutoff time.Time, over func(*loop.Loop) bool) {
	wanted, busy := map[string]bool{}, map[string]bool{}
	for _, l := range o.Loops(func(l *loop.Loop) bool { return !over(l) }) {
		dir := o.machine.Home.Caches(l.Project)
		wanted[dir] = true
		busy[dir] = busy[dir] || l.Busy()
	}
	type cache struct {
		dir string
		measurement
	}
	var caches []cache
	var total int64
	entries, _ := os.ReadDir(o.cacheFolder())
	for _, entry := range entries {
		dir := filepath.Join(o.cacheFolder(), entry.Name())
		c := cache{dir, measure(dir)}
		caches = append(caches, c)
		total += c.bytes
	}
	slices.SortFunc(caches, func(a, b cache) int { return a.changed.Compare(b.changed) })
	for _, c := range caches {
		expired := !wanted[c.dir] && c.changed.Before(cutoff)
		if (expired || total > maxCacheBytes) && !busy[c.dir] && time.Since(c.changed) > cacheRest && ctx.Err() == nil {
			p.remove(c.dir)
			total -= c.bytes
		}
	}
}
