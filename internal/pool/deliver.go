package pool

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/workspace"
)

// deliver takes in a result or a snapshot, with its commits.
func (f *remoteStep) deliver(_ http.ResponseWriter, r *http.Request) error {
	var d delivery
	objects, err := read(r, &d, maxMessage)
	if err != nil {
		return err
	}
	if d.Final == (d.Result.End == "") {
		return errors.New("a result must have an end, and a snapshot none")
	}
	// The copies of what the worker left out stay on its disk.
	onWorker := len(d.Result.Dropped)
	store := func() error { return nil }
	if f.Turn == nil || len(d.commits()) == 0 {
		d.Result.Commit, d.Result.Tree = "", ""
	} else {
		c, err := f.loadPayload(r.Context())
		if err != nil {
			return err
		}
		// A worker that freezes half way must not hold the lock.
		if err := c.unpack(r.Context(), objects, d.commits()); err != nil {
			return err
		}
		store = func() error { return c.graft(r.Context(), f.Step, &d) }
	}
	return f.update(func() error {
		if err := store(); err != nil {
			return err
		}
		next := f.record
		if !d.Final {
			d.Result.Usage = next.Result.Usage
		} else if d.Result.Commit == "" {
			d.Result.Commit, d.Result.Tree = next.Result.Commit, next.Result.Tree
		}
		// The agent's session stays on the worker, where no chat can resume it.
		d.Result.Host, d.Result.Session = next.Worker.Name, ""
		for i := range onWorker {
			d.Result.Dropped[i] += " This happened on the worker " + next.Worker.Name + "."
		}
		next.Result = d.Result
		return f.save(next)
	})
}

func (d delivery) commits() (all []string) {
	if d.Result.Commit != "" {
		all = append(all, d.Result.Commit)
	}
	for _, id := range d.Aside {
		all = append(all, id)
	}
	return all
}

// unpack stores a worker's objects, and checks that its commits are whole.
func (c *payload) unpack(ctx context.Context, objects io.Reader, commits []string) error {
	if slices.ContainsFunc(commits, func(id string) bool { return !isID(id) }) {
		return errors.New("a commit must be given by its full ID")
	}
	_, err := c.Repo().Feed(ctx, objects, "unpack-objects", "-q")
	if err == nil {
		_, err = c.Repo().Run(ctx, append([]string{"rev-list", "--quiet", "--objects", "^" + c.visible.Commit}, commits...)...)
	}
	return err
}

// graft makes the worker's work a child of the step's own commit, hidden files
// and all. Only its tree is taken on trust.
func (c *payload) graft(ctx context.Context, s step.Step, d *delivery) error {
	view, err := workspace.OpenView(ctx, s.Project, s.Root, s.Hidden())
	if err != nil {
		return err
	}
	for suffix, id := range d.Aside {
		save := workspace.Save{Ref: s.Turn.Ref + "-" + suffix, Subject: s.Turn.Subject}
		err = loop.ValidateLabel("ref", suffix)
		if err == nil && len(s.Hidden()) == 0 {
			err = c.SetRef(ctx, save.Ref, id)
		} else if err == nil {
			_, err = view.Graft(ctx, id, s.Commit, save)
		}
		if err != nil {
			return err
		}
	}
	if r := &d.Result; r.Commit != "" {
		var saved workspace.Snapshot
		saved, err = view.Graft(ctx, r.Commit, s.Commit, workspace.Save{Ref: s.Turn.Ref, Subject: s.Turn.Subject})
		r.Commit = saved.Commit
		r.Tree = saved.Tree
		r.Dropped = append(r.Dropped, saved.Dropped...)
	}
	return err
}
