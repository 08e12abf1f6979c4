package pool

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/workspace"
)

// What a worker keeps is only a cache, and nobody tells it when a loop is done.
const (
	// treeLife keeps a daily loop's workspace warm.
	treeLife   = 36 * time.Hour
	mirrorLife = 14 * 24 * time.Hour
	// copyLife is for the copies of kept installs, which are large and quick to make again.
	copyLife = time.Hour
)

// loopPrefix starts the ID under which this worker keeps a loop's workspaces,
// since a server or another worker may share the home.
func (h *workerProcess) loopPrefix() string { return h.identity.ID + "-" }

func (h *workerProcess) cleanUpHourly(ctx context.Context) {
	for {
		if err := h.cleanUp(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("clear old workspaces away", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Hour):
		}
	}
}

func (h *workerProcess) cleanUp(ctx context.Context) error {
	var errs []error
	trees, _ := os.ReadDir(h.Home.Trees())
	for _, tree := range trees {
		if id := tree.Name(); strings.HasPrefix(id, h.loopPrefix()) {
			if info, err := tree.Info(); err == nil && time.Since(info.ModTime()) > copyLife {
				h.local.Shrink(id)
			}
			errs = append(errs, h.removeIfUnused(filepath.Join(h.Home.Trees(), id), treeLife, func() error { return h.local.Remove(id) }))
		}
	}
	errs = append(errs, h.local.EmptyTrash()...)
	if settings, err := h.config.Current(); err == nil {
		runner.TrimCaches(ctx, h.Home, settings.CacheLimit(), nil, func(dir string) {
			errs = append(errs, workspace.Remove(h.Home.MoveToTrash(dir)))
		})
		logs, _ := os.ReadDir(h.Home.Logs(""))
		for _, entry := range logs {
			if id := entry.Name(); strings.HasPrefix(id, h.loopPrefix()) {
				errs = append(errs, h.removeIfUnused(h.Home.LeftOut(id), settings.Retention.Std(),
					func() error { return workspace.Remove(h.Home.Logs(id)) }))
			}
		}
	}
	mirrors, _ := os.ReadDir(h.dir)
	for _, entry := range mirrors {
		m := mirrorAt(filepath.Join(h.dir, entry.Name()))
		errs = append(errs, h.removeIfUnused(m.dir, mirrorLife, func() error {
			return errors.Join(workspace.Remove(m.dir), workspace.Remove(h.Home.Caches(m.dir)))
		}))
		// Each step adds a small pack.
		if _, err := os.Stat(m.dir); err == nil {
			_, err = m.repo.Run(ctx, "-c", "gc.auto=6700", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// removeIfUnused removes a folder that no step has used for a time.
func (h *workerProcess) removeIfUnused(dir string, life time.Duration, remove func() error) error {
	h.mirrorsMu.Lock()
	defer h.mirrorsMu.Unlock()
	if info, err := os.Stat(dir); err != nil || time.Since(info.ModTime()) < life {
		return err
	}
	return remove()
}
