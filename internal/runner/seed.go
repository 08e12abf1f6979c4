package runner

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/toolchain"
	"github.com/rondo/rondo/internal/workspace"
)

// seedTime is how long a seed may keep the agent waiting.
const seedTime = 30 * time.Second

// SeedCaches gives a site whose Go does not read the person's cache a copy of what its first build needs from there.
// Call it before anything runs at the site. It reports no failure, because Go compiles whatever it lacks.
func (s *Site) SeedCaches(ctx context.Context) {
	dir := filepath.Join(s.place.Dir, s.place.Folder)
	seed, ok := toolchain.GoSeed(s.builds, dir)
	if !ok {
		return
	}
	// It sees the person's folders as they are, but for the hidden files, and writes only to its TMPDIR.
	layout := s.layout
	layout.Hidden = slices.DeleteFunc(slices.Clone(layout.Hidden), func(path string) bool { return path == seed.From })
	layout.ReadOnly = true
	layout.Notes = ""
	layout.UserCache = ""
	layout.Caches = nil
	layout.Writable = nil
	layout.Shown = nil
	policy, err := s.confine(layout)
	if err != nil {
		return
	}
	limited, cancel := context.WithTimeout(ctx, seedTime)
	defer cancel()
	_, _ = proc.Run(limited, proc.Command{Args: seed.Args, Dir: dir, Env: seed.Env, Policy: policy, Lock: s.place.Lock}, io.Discard)
	if ctx.Err() == nil {
		_ = os.Rename(seed.Fills, seed.Becomes)
	}
	_ = workspace.Remove(seed.Fills)
}
