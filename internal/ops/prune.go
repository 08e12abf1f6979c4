package ops

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/workspace"
)

// Pruning asks for what finished loops no longer need to be removed.
type Pruning struct {
	// OlderThan is by default the retention of config.yaml. All has no regard for age.
	OlderThan spec.Duration `json:"older_than,omitempty"`
	All       bool          `json:"all,omitempty"`
	DryRun    bool          `json:"dry_run,omitempty"`
}

// Pruned says what was removed, and what Rondo's state takes up.
type Pruned struct {
	// Loops names the finished loops that had anything left.
	Loops []string `json:"loops"`
	// Freed is in bytes. Left says what was not removed, and why.
	Freed int64    `json:"freed"`
	Left  []string `json:"left,omitempty"`
	Use   []Use    `json:"use"`
	// Destinations names those that removed loops had left behind.
	Destinations []string `json:"destinations,omitempty"`

	dry bool
}

// Use is the bytes that one part of the state takes up.
type Use struct {
	What  string `json:"what"`
	Bytes int64  `json:"bytes"`
}

// Prune removes the transcripts, checkouts and snapshots of loops that finished
// long enough ago, and the caches that no loop has used since. A loop's record
// and its branch stay, as does anything that a person has edited.
func (o *Ops) Prune(ctx context.Context, in Pruning) Pruned {
	p := o.prune(ctx, in)
	o.pruneDestinations(&p)
	database := o.machine.Home.Database()
	p.Use = []Use{
		{"workspaces", home.Measure(o.machine.Home.Trees()).Bytes},
		{"checkouts", home.Measure(o.machine.Home.Checkout("")).Bytes},
		{"transcripts", home.Measure(o.machine.Home.Logs("")).Bytes},
		{"caches", home.Measure(o.machine.Home.AllCaches()).Bytes},
		{"records", home.Measure(database).Bytes + home.Measure(database+"-wal").Bytes},
	}
	return p
}

func (o *Ops) prune(ctx context.Context, in Pruning) Pruned {
	p, cutoff := Pruned{Loops: []string{}, dry: in.DryRun}, time.Now()
	if in.OlderThan == 0 {
		in.OlderThan = o.machine.Settings().Retention
	}
	if !in.All {
		cutoff = cutoff.Add(-in.OlderThan.Std())
	}
	over := func(l *loop.Loop) bool { return l.State == loop.Done && !l.Since.After(cutoff) }
	for _, l := range o.Loops(over) {
		if ctx.Err() == nil && o.pruneLoop(ctx, *l, &p) {
			p.Loops = append(p.Loops, l.Slug)
		}
	}
	if !p.dry {
		for _, err := range o.machine.Workspaces.EmptyTrash() {
			p.Left = append(p.Left, err.Error())
		}
	}
	o.pruneCaches(ctx, &p, cutoff, over)
	return p
}

// pruneLoop reports whether a finished loop had anything left. Its transcripts
// go last, so that their absence says that all else has gone.
func (o *Ops) pruneLoop(ctx context.Context, l loop.Loop, p *Pruned) bool {
	logs, checkout := o.machine.Home.Logs(l.ID), o.machine.Home.Checkout(l.ID)
	if !home.Exists(logs) && !home.Exists(checkout) {
		return false
	}
	repo, err := project.Find(ctx, l.Project)
	var edited []string
	if err == nil {
		edited, err = repo.Edited(ctx, checkout)
	}
	switch {
	case err != nil && home.Exists(checkout):
		p.Left = append(p.Left, checkout+", which may hold your edits: "+err.Error())
	case len(edited) > 0:
		p.Left = append(p.Left, checkout+", which holds your edits to "+text.List(edited))
	case err == nil && !p.dry:
		p.remove(checkout)
		// On a full disk, git needs the space that these free.
		transcripts, _ := os.ReadDir(logs)
		for _, transcript := range transcripts {
			p.remove(filepath.Join(logs, transcript.Name()))
		}
		if err := repo.DeleteRefs(ctx, l.Refs()); err != nil {
			p.Left = append(p.Left, err.Error())
			return true
		}
	default:
		p.remove(checkout)
	}
	p.remove(filepath.Join(o.machine.Home.Trees(), l.ID))
	return p.remove(logs) || !home.Exists(checkout)
}

// remove reports whether there was anything to remove.
func (p *Pruned) remove(dir string) bool {
	if !home.Exists(dir) {
		return false
	}
	p.Freed += home.Measure(dir).Bytes
	if p.dry {
		return true
	}
	if err := workspace.Remove(dir); err != nil {
		p.Freed -= home.Measure(dir).Bytes
		p.Left = append(p.Left, err.Error())
	}
	return true
}

// pruneDaily prunes when the server starts, and then each day.
func (o *Ops) pruneDaily() {
	for o.ctx.Err() == nil {
		// A config that cannot be read may have asked for longer.
		if _, err := o.machine.Config.Current(); err == nil {
			for _, left := range o.prune(o.ctx, Pruning{}).Left {
				slog.Info("not pruned", "what", left)
			}
		}
		select {
		case <-o.ctx.Done():
		case <-time.After(24 * time.Hour):
		}
	}
}
