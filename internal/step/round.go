package step

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/workspace"
)

// maxQuoted is how much of one hidden file is recognised in a check's output.
const maxQuoted = 8 << 20

func (l *Local) runRound(ctx context.Context, b *bench, s Step, sink transcript.Sink) loop.Result {
	r := loop.Result{End: loop.EndFinished}
	var err error
	if s.Round.Originals {
		s.Commit, r.Touched, err = originals(ctx, s)
		measures := slices.ContainsFunc(s.Round.Checks, func(c check.Check) bool { return c.Samples > 0 })
		if err == nil && len(r.Touched) == 0 && !measures {
			return r
		}
	}
	if err == nil {
		r.SetupFailure, r.Checks, err = l.runChecks(ctx, b, s, sink)
	}
	if err != nil {
		return notStarted(ctx, s, err)
	}
	return r
}

// originals returns the step's commit with the locked files put back, and the
// paths that this changed.
func originals(ctx context.Context, s Step) (commit string, touched []string, err error) {
	p, err := project.Find(ctx, s.Project)
	if err != nil {
		return "", nil, err
	}
	restored, err := seal.Restore(ctx, p.Repo(), s.Commit, s.Seal)
	return restored.Commit, restored.Touched, err
}

func (l *Local) runChecks(ctx context.Context, b *bench, s Step, sink transcript.Sink) (failure *loop.CheckResult, results []loop.CheckResult, err error) {
	if err := b.checkOut(ctx, s); err != nil {
		return nil, nil, err
	}
	site, err := b.prepareSite(ctx, l.host, s)
	if err != nil {
		return nil, nil, err
	}
	defer site.Close()
	runner, err := b.runner(site, sink)
	if err != nil {
		return nil, nil, err
	}
	if runner.Hidden, err = b.hiddenLines(ctx, s); err != nil {
		return nil, nil, err
	}
	if failure, err = b.runJobs(ctx, runner, s, b.due(s.jobs())); failure != nil || err != nil {
		return failure, nil, err
	}
	if !s.Round.Gate {
		round, err := runner.Round(ctx, nil, s.SetupTime, s.Round.Checks)
		return nil, round.Checks, err
	}
	for _, gate := range s.Round.Checks {
		result, err := runner.Gate(ctx, gate)
		if err != nil {
			return nil, nil, err
		}
		results = append(results, result)
	}
	return nil, results, nil
}

func (b *bench) checkOut(ctx context.Context, s Step) (err error) {
	if b.tree == nil {
		if b.tree, err = workspace.OpenTree(ctx, s.Project, b.dir); err != nil {
			return err
		}
	}
	// What an earlier round left could stand in for a file that is put back.
	clean := s.Round.Clean || s.Round.Originals
	if clean || !exists(b.dir) {
		b.forget(setupFile)
		b.quotesOf = ""
	}
	return b.tree.Checkout(ctx, s.target(), clean)
}

// hiddenLines reads the hidden files. Builds cannot change them, so they are read
// again only when the seal changes, or for a clean round, as follows a merge.
func (b *bench) hiddenLines(ctx context.Context, s Step) (*check.Quotes, error) {
	if len(s.Seal.Hidden) == 0 {
		return nil, nil
	}
	key := fmt.Sprintf("%q", []any{s.Root, s.Seal.Originals, s.Seal.Hidden})
	if key == b.quotesOf {
		return b.quotes, nil
	}
	p, err := project.Find(ctx, s.Project)
	if err != nil {
		return nil, err
	}
	hidden, err := seal.Hidden(ctx, p.Repo(), s.Commit, s.Seal)
	if err != nil {
		return nil, err
	}
	quotes := &check.Quotes{}
	err = seal.ReadHidden(ctx, p.Repo(), hidden, maxQuoted, func(_ string, file io.Reader) error {
		content, err := io.ReadAll(file)
		quotes.Add(content)
		return err
	})
	if err != nil {
		return nil, err
	}
	b.quotes, b.quotesOf = quotes, key
	return quotes, nil
}
