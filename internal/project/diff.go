package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// Diff selects what differs between two commits.
type Diff struct {
	From, To string
	// Path, if set, narrows it to one file.
	Path string
	// Hidden holds gitignore patterns for the paths to leave out.
	Hidden []string
}

// FileChange is one file of a diff.
type FileChange struct {
	Path string `json:"path"`
	// OldPath is set if the file was renamed.
	OldPath string `json:"old_path,omitempty"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Binary  bool   `json:"binary,omitempty"`
}

// Stat lists the files of a diff, sorted by path.
func (p Project) Stat(ctx context.Context, d Diff) ([]FileChange, error) {
	to, err := p.without(ctx, d)
	if err != nil {
		return nil, err
	}
	items, err := p.Repo().List(ctx, diffTree("--numstat", d.From, to)...)
	if err != nil {
		return nil, err
	}
	var files []FileChange
	for i := 0; i < len(items); i++ {
		f := strings.SplitN(items[i], "\t", 3)
		file := FileChange{Path: f[2], Binary: f[0] == "-"}
		file.Added, _ = strconv.Atoi(f[0])
		file.Deleted, _ = strconv.Atoi(f[1])
		if file.Path == "" {
			file.OldPath, file.Path = items[i+1], items[i+2]
			i += 2
		}
		if d.Path == "" || d.Path == file.Path {
			files = append(files, file)
		}
	}
	return files, nil
}

// Totals sums up the files of a diff.
func Totals(files []FileChange) loop.Change {
	total := loop.Change{Files: len(files)}
	bySize := func(a, b FileChange) int { return cmp.Compare(b.Added+b.Deleted, a.Added+a.Deleted) }
	for _, f := range slices.SortedStableFunc(slices.Values(files), bySize) {
		total.Added += f.Added
		total.Deleted += f.Deleted
		if len(total.Largest) < 5 {
			total.Largest = append(total.Largest, f.Path)
		}
	}
	return total
}

// Patch streams a diff to w. If limit is above zero it writes no more bytes
// than that, and reports whether it had to cut the patch short.
func (p Project) Patch(ctx context.Context, w io.Writer, d Diff, limit int64) (cut bool, err error) {
	to, err := p.without(ctx, d)
	if err != nil {
		return false, err
	}
	args := diffTree("--patch", d.From, to)
	if d.Path != "" {
		files, err := p.Stat(ctx, Diff{From: d.From, To: to, Path: d.Path})
		if err != nil || len(files) == 0 {
			return false, err
		}
		args = append(args, ":(literal)"+d.Path, ":(literal)"+cmp.Or(files[0].OldPath, d.Path))
	}
	var stderr strings.Builder
	bounded := &boundedWriter{w: w, left: limit}
	cmd := p.Repo().Command(ctx, args...)
	cmd.Stdout, cmd.Stderr = w, &stderr
	if limit > 0 {
		cmd.Stdout = bounded
	}
	if err := cmd.Run(); err != nil && !bounded.cut {
		return false, fmt.Errorf("git diff-tree: %w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return bounded.cut, nil
}

func diffTree(format, from, to string) []string {
	return []string{"-c", "core.quotePath=false", "diff-tree", "-r", "-z", "--find-renames", "--no-ext-diff", "--no-textconv",
		"--ignore-submodules=none", format, "--end-of-options", from, to, "--"}
}

// without returns the diff's To with its hidden paths as they are in From. Not
// even a rename can then bring a hidden line into the patch.
func (p Project) without(ctx context.Context, d Diff) (string, error) {
	if len(d.Hidden) == 0 {
		return d.To, nil
	}
	changes, err := p.Repo().Changes(ctx, d.From, d.To)
	if err != nil {
		return "", err
	}
	hidden, err := git.MatchEntries(ctx, d.Hidden, git.OldSides(changes))
	if err != nil {
		return "", err
	}
	return p.Repo().EditTree(ctx, d.To, hidden)
}

// boundedWriter fails once it is full, which ends the program that writes to it.
type boundedWriter struct {
	w    io.Writer
	left int64
	cut  bool
}

func (b *boundedWriter) Write(data []byte) (int, error) {
	n, err := b.w.Write(data[:min(int64(len(data)), b.left)])
	b.left -= int64(n)
	if err == nil && n < len(data) {
		b.cut, err = true, errors.New("the patch is too long")
	}
	return n, err
}
