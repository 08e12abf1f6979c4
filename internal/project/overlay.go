package project

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/git"
)

// A file larger than this is not taken apart by lines.
const maxOverlay = 8 << 20

// overlay returns the tree of originals with the changes that the person made
// to the commit opened. A merge would not do: where their edit merely borders
// on the agent's, it would conflict, or take the agent's lines along.
func (p Project) overlay(ctx context.Context, originals, opened string, changes []git.Change) (tree string, entangled []string, err error) {
	agents, err := p.Repo().Changes(ctx, originals, opened)
	if err != nil {
		return "", nil, err
	}
	before := map[string]git.Entry{}
	for _, c := range agents {
		before[c.Old.Path] = c.Old
	}
	var entries []git.Entry
	for _, c := range changes {
		entry := c.New
		if original, both := before[entry.Path]; both && c.Old.Mode != "" && entry.Mode != "" && entry != original {
			entry, err = p.overlayFile(ctx, original, c)
			if err != nil {
				return "", nil, err
			}
			if entry.ID == "" {
				entangled = append(entangled, c.New.Path)
				continue
			}
		}
		entries = append(entries, entry)
	}
	tree, err = p.Repo().EditTree(ctx, originals, entries)
	return tree, entangled, err
}

// overlayFile returns no entry if the two sets of edits cannot be told apart.
func (p Project) overlayFile(ctx context.Context, original git.Entry, c git.Change) (git.Entry, error) {
	var texts [3][]string
	for i, e := range []git.Entry{c.Old, original, c.New} {
		if !e.Regular() {
			return git.Entry{}, nil
		}
		content, err := p.Repo().ReadBlob(ctx, e, maxOverlay)
		if err != nil || len(content) == maxOverlay || slices.Contains(content, 0) {
			return git.Entry{}, err
		}
		texts[i] = slices.Collect(strings.Lines(string(content)))
	}
	undo, err := p.hunks(ctx, c.Old, original, texts[1])
	if err != nil {
		return git.Entry{}, err
	}
	edits, err := p.hunks(ctx, c.Old, c.New, texts[2])
	if err != nil {
		return git.Entry{}, err
	}
	text, ok := applyBoth(texts[0], undo, edits)
	if !ok {
		return git.Entry{}, nil
	}
	if c.New.Mode != c.Old.Mode {
		original.Mode = c.New.Mode
	}
	original.ID, err = p.Repo().WriteBlob(ctx, text)
	return original, err
}

// hunk replaces the lines from start up to end, counted from zero.
type hunk struct {
	start, end int
	lines      []string
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@`)

// hunks returns what turns one file into another, whose lines are given.
func (p Project) hunks(ctx context.Context, from, to git.Entry, lines []string) ([]hunk, error) {
	out, err := p.Repo().Run(ctx, "diff", "--unified=0", "--inter-hunk-context=0", "--text",
		"--no-color", "--no-ext-diff", "--no-textconv", from.ID, to.ID)
	bounds := func(first, count string) (int, int) {
		start, _ := strconv.Atoi(first)
		n, _ := strconv.Atoi(cmp.Or(count, "1"))
		if n > 0 {
			start--
		}
		return start, start + n
	}
	var hunks []hunk
	for _, m := range hunkHeader.FindAllStringSubmatch(out, -1) {
		start, end := bounds(m[1], m[2])
		lo, hi := bounds(m[3], m[4])
		if end-start != hi-lo {
			hunks = append(hunks, hunk{start, end, lines[lo:hi]})
			continue
		}
		// Line for line, so that the person can mend one of several that the agent changed.
		for i := range end - start {
			hunks = append(hunks, hunk{start + i, start + i + 1, lines[lo+i : lo+i+1]})
		}
	}
	return hunks, err
}

// applyBoth applies the person's edits to base, and undoes each of the agent's
// that they did not write over. It fails if they wrote over only part of one.
func applyBoth(base []string, undo, edits []hunk) (string, bool) {
	replaced, inserted := map[int]bool{}, map[int]bool{}
	for _, h := range edits {
		inserted[h.start] = inserted[h.start] || h.start == h.end
		for i := h.start; i < h.end; i++ {
			replaced[i] = true
		}
	}
	all := slices.Clone(edits)
	for _, h := range undo {
		covered := h.start < h.end || inserted[h.start]
		for i := h.start; i < h.end; i++ {
			covered = covered && replaced[i]
		}
		if !covered {
			all = append(all, h)
		}
	}
	slices.SortStableFunc(all, func(a, b hunk) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var lines []string
	at := 0
	for _, h := range all {
		if h.start < at {
			return "", false
		}
		lines, at = append(append(lines, base[at:h.start]...), h.lines...), h.end
	}
	lines = append(lines, base[at:]...)
	// A last line with no newline may no longer be the last.
	for i := range len(lines) - 1 {
		lines[i] = strings.TrimSuffix(lines[i], "\n") + "\n"
	}
	return strings.Join(lines, ""), true
}
