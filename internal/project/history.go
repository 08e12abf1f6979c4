package project

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/git"
)

// Commit is one line of a log.
type Commit struct {
	ID      string `json:"id"`
	Author  string `json:"author"`
	Subject string `json:"subject"`
}

// Contains reports whether ancestor is commit, or in its history.
func (p Project) Contains(ctx context.Context, commit, ancestor string) (bool, error) {
	_, err := p.Repo().Run(ctx, "merge-base", "--is-ancestor", "--end-of-options", ancestor, commit)
	if git.ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// Log lists at most limit commits that to has and from lacks, newest first. An
// empty from means the whole history.
func (p Project) Log(ctx context.Context, from, to string, limit int) ([]Commit, error) {
	out, err := p.Repo().Run(ctx, "rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%an%x00%s",
		"--max-count="+strconv.Itoa(limit), "--end-of-options", span(from, to), "--")
	var commits []Commit
	for line := range strings.SplitSeq(out, "\n") {
		if f := strings.SplitN(line, "\x00", 3); len(f) == 3 {
			commits = append(commits, Commit{ID: f[0], Author: f[1], Subject: f[2]})
		}
	}
	return commits, err
}

// FirstParents lists the commits after from on the way to to, oldest first. A
// merged branch counts as its merge commit, as a bisection wants it.
func (p Project) FirstParents(ctx context.Context, from, to string) ([]string, error) {
	out, err := p.Repo().Run(ctx, "rev-list", "--first-parent", "--reverse", "--end-of-options", span(from, to), "--")
	return strings.Fields(out), err
}

func span(from, to string) string {
	if from == "" {
		return to
	}
	return from + ".." + to
}

// Range is what is new on a branch: the commits that To has and From lacks.
type Range struct {
	// From is empty if the whole history is new.
	From, To string
	Count    int
	// Rewritten is set if the commit last seen is no longer on the branch.
	Rewritten bool
}

// Since returns the range from the commit last seen to a tip. If none was seen,
// or a force-push dropped it, the range covers the 24 hours before now.
func (p Project) Since(ctx context.Context, last, tip string, now time.Time) (Range, error) {
	r := Range{From: last, To: tip}
	if last != "" {
		kept, err := p.Lookup(ctx, last)
		r.Rewritten = kept == ""
		if !r.Rewritten {
			var held bool
			held, err = p.Contains(ctx, tip, last)
			r.Rewritten = !held
		}
		if err != nil {
			return Range{}, err
		}
	}
	if last == "" || r.Rewritten {
		var err error
		before := fmt.Sprintf("--min-age=%d", now.Add(-24*time.Hour).Unix())
		r.From, err = p.Repo().Run(ctx, "rev-list", "-1", "--first-parent", before, "--end-of-options", tip, "--")
		if err != nil {
			return Range{}, err
		}
	}
	count, err := p.Repo().Run(ctx, "rev-list", "--count", "--end-of-options", span(r.From, tip), "--")
	if err != nil {
		return Range{}, err
	}
	r.Count, err = strconv.Atoi(count)
	return r, err
}
