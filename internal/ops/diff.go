package ops

import (
	"bytes"
	"context"
	"slices"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
)

// DiffQuery asks what a loop has changed.
type DiffQuery struct {
	Ref
	// Path narrows it to one file, and Patch asks for the lines as well as the totals.
	Path  string `json:"path,omitempty"`
	Patch bool   `json:"patch,omitempty"`
}

// Diff is what differs between two commits.
type Diff struct {
	From   string      `json:"from"`
	To     string      `json:"to"`
	Change loop.Change `json:"change"`
	Files  []DiffFile  `json:"files"`
	// Patch is bytes, since files need not be UTF-8. Cut says that it is not whole.
	Patch []byte `json:"patch,omitempty"`
	Cut   bool   `json:"cut,omitempty"`
}

// DiffFile is one file of a diff.
type DiffFile struct {
	project.FileChange
	Locked bool `json:"locked,omitempty"`
}

const maxPatch = 16 << 20

// Diff returns the work of a loop, or of one of its runs, against its base.
func (o *Ops) Diff(ctx context.Context, q DiffQuery) (Diff, error) {
	d := Diff{Files: []DiffFile{}}
	h, number, err := o.findNumbered(q.Ref)
	if err != nil {
		return d, err
	}
	l := h.Loop()
	if l.Goal != nil {
		d.From = l.Goal.Beneath()
		if f := l.Goal.Following; f != nil && l.State == loop.Review && f.Merge == "" {
			d.From = f.Head.Tip // What waits for the person is the fix.
		}
		d.To = l.Commit
	} else if run, err := o.pickRun(ctx, l, number); err != nil {
		return d, err
	} else if run != nil {
		d.From = run.Foundation().Commit
		d.To = run.Commit
	}
	if d.To == "" {
		return d, nil
	}
	p, err := o.machine.Project(ctx, l, nil)
	if err != nil {
		return d, err
	}
	between := project.Diff{From: d.From, To: d.To, Path: q.Path}
	files, err := p.Stat(ctx, between)
	if err != nil {
		return d, err
	}
	d.Change = project.Totals(files)
	for _, f := range files {
		d.Files = append(d.Files, DiffFile{FileChange: f, Locked: l.Goal != nil && l.Goal.Edited(f.Path, f.OldPath)})
	}
	if q.Patch {
		var patch bytes.Buffer
		d.Cut, err = p.Patch(ctx, &patch, between, maxPatch)
		d.Patch = slices.Clip(patch.Bytes())
	}
	return d, err
}
