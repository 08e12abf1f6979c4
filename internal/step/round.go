package step

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/workspace"
)

// maxQuoted is how much of one hidden file is recognised in a check's output.
const maxQuoted = 8 << 20

func (l *Local) runRound(ctx context.Context, w *workdir, s Step, try int, sink transcript.Sink) loop.Result {
	r := loop.Result{End: loop.EndFinished}
	commit, err := roundCommit(ctx, s, &r)
	if err != nil {
		return notStarted(ctx, s, err)
	}
	measures := slices.ContainsFunc(s.Round.Checks, func(c check.Check) bool { return c.Samples > 0 })
	if s.Round.Originals && len(r.Touched) == 0 && !measures {
		return r
	}
	s.Commit = commit
	if slices.ContainsFunc(r.Touched, func(file string) bool { return !slices.Contains(s.Round.Isolated, file) }) {
		s.Round = s.Round.withEveryTest()
	}
	if err := l.runChecks(ctx, w, s, try, sink, &r); err != nil {
		return notStarted(ctx, s, err)
	}
	return r
}

func (r *Round) withEveryTest() *Round {
	whole := *r
	whole.Checks = slices.Clone(r.Checks)
	for i := range whole.Checks {
		whole.Checks[i].Only = nil
	}
	return &whole
}

// roundCommit returns the commit that a round runs on. For a round with the
// originals it notes in r which locked files were edited.
func roundCommit(ctx context.Context, s Step, r *loop.Result) (string, error) {
	if !s.Round.Originals && !s.Round.WithoutChange {
		return s.Commit, nil
	}
	p, err := project.Find(ctx, s.Project)
	if err != nil {
		return "", err
	}
	checks := seal.Checks{Folder: s.Folder}
	for _, c := range s.Round.Checks {
		checks.List = append(checks.List, seal.Check{Run: c.Run, Counted: slices.Contains(s.Round.Counted, c.ID)})
	}
	if s.Round.WithoutChange {
		return seal.WithoutChange(ctx, p.Repo(), s.Commit, s.Seal, checks)
	}
	restored, err := seal.Restore(ctx, p.Repo(), s.Commit, s.Seal, checks)
	r.Touched, r.AddedTests, r.BuildFiles = restored.Touched, restored.Added, restored.BuildFiles
	return restored.Commit, err
}

func (l *Local) runChecks(ctx context.Context, w *workdir, s Step, try int, sink transcript.Sink, r *loop.Result) error {
	if err := w.checkOut(ctx, s); err != nil {
		return err
	}
	site, err := w.prepareSite(ctx, l.host, s)
	if err != nil {
		return err
	}
	defer site.Clear()
	runner, err := w.checkRunner(site, sink)
	if err != nil {
		return err
	}
	runner.Folder, runner.Try = s.Folder, strings.Repeat("-again", try)
	runner.Hidden, err = w.hiddenLines(ctx, s)
	if err != nil {
		return err
	}
	r.SetupFailure, err = w.runJobs(ctx, runner, s, w.due(s))
	if r.SetupFailure != nil || err != nil {
		return err
	}
	if !s.Round.Gate {
		return w.watchSeal(ctx, s, r, func() (err error) {
			r.Checks, err = runner.Checks(ctx, s.Round.Checks)
			return err
		})
	}
	for _, gate := range s.Round.Checks {
		result, err := runner.Gate(ctx, gate)
		if err != nil {
			return err
		}
		r.Checks = append(r.Checks, result)
	}
	return nil
}

// watchSeal runs the checks and, in a clean tree, names the sealed files that
// they altered: they run the agent's code, which could rewrite a test before it
// is read. What the setup steps did is the person's own wish.
func (w *workdir) watchSeal(ctx context.Context, s Step, r *loop.Result, checks func() error) (err error) {
	sealed := slices.Concat(s.Seal.Hidden, s.Seal.Locked)
	if !s.Round.fromNothing() || len(sealed) == 0 {
		return checks()
	}
	var bySetup []string
	if len(s.jobs()) > 0 {
		bySetup, err = w.tree.Altered(ctx, sealed)
		if err != nil {
			return err
		}
	}
	if err := checks(); err != nil {
		return err
	}
	r.Altered, err = w.tree.Altered(ctx, sealed)
	r.Altered = slices.DeleteFunc(r.Altered, func(path string) bool { return slices.Contains(bySetup, path) })
	return err
}

// fromNothing also holds for the originals, since what an earlier round left
// could stand in for a file that is put back.
func (r *Round) fromNothing() bool { return r.Clean || r.Originals || r.WithoutChange }

func (w *workdir) checkOut(ctx context.Context, s Step) (err error) {
	if w.tree == nil {
		w.tree, err = workspace.OpenTree(ctx, s.Project, w.dir)
		if err != nil {
			return err
		}
	}
	clean := s.Round.fromNothing()
	if clean || !home.Exists(w.dir) {
		w.removeInstalls(true) // Otherwise the checkout would wait while they are deleted.
		w.removeRecord(setupFile)
		w.quotesOf = ""
		if err := workspace.Remove(w.dir + packagesFolder); err != nil {
			return err
		}
	}
	return w.tree.Checkout(ctx, s.target(), clean)
}

// hiddenLines reads the hidden files. Builds cannot change them, so they are read
// again only when the seal changes, or for a clean round, as follows a merge.
func (w *workdir) hiddenLines(ctx context.Context, s Step) (*check.Quotes, error) {
	if len(s.Seal.Hidden) == 0 {
		return nil, nil
	}
	key := fmt.Sprintf("%q", []any{s.Root, s.Seal.Originals, s.Seal.Hidden})
	if key == w.quotesOf {
		return w.quotes, nil
	}
	p, err := project.Find(ctx, s.Project)
	if err != nil {
		return nil, err
	}
	quotes, err := HiddenLines(ctx, p, s.Commit, s.Seal)
	if err != nil {
		return nil, err
	}
	w.quotes, w.quotesOf = quotes, key
	return quotes, nil
}

// HiddenLines reads a commit's hidden files, so that no output which an agent is shown quotes them.
func HiddenLines(ctx context.Context, p project.Project, commit string, sealed loop.Seal) (*check.Quotes, error) {
	quotes := &check.Quotes{}
	err := seal.ReadHidden(ctx, p.Repo(), commit, sealed, maxQuoted, func(_ string, file io.Reader) error {
		content, err := io.ReadAll(file)
		quotes.Add(content)
		return err
	})
	return quotes, err
}
