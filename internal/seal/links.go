package seal

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// links maps each symlink of a commit to what it says. Patterns match names,
// and a link gives a file a second name, so the seal has to follow them.
type links map[string]string

// These are the kernel's own bounds.
const (
	maxLinkText = 4096
	maxHops     = 40
)

func isLink(e git.Entry) bool { return e.Mode == git.ModeSymlink }

func onlyLinks(entries []git.Entry) []git.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e git.Entry) bool { return !isLink(e) })
}

func readLinks(ctx context.Context, repo git.Repo, entries []git.Entry) (links, error) {
	all := links{}
	return all, repo.ReadBlobs(ctx, onlyLinks(entries), func(e git.Entry, content io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(content, maxLinkText))
		all[e.Path] = string(text)
		return err
	})
}

// follow returns the path that a link ends at, and the links on the way. The
// path is "" if it lies outside the tree, or if there is no end.
func (l links) follow(link string) (end string, hops []string) {
	end = "."
	for rest := strings.Split(link, "/"); len(rest) > 0; {
		next := path.Join(end, rest[0])
		text, isLink := l[next]
		switch rest = rest[1:]; {
		case next == "..", path.IsAbs(text), len(hops) > maxHops:
			return "", hops
		case isLink:
			hops, rest = append(hops, next), append(strings.Split(text, "/"), rest...)
		default:
			end = next
		}
	}
	return end, hops
}

// lockBehindLinks locks what sealed links lead to, and reports whether any of
// that is new. Otherwise a test could be rewritten under its other name.
func (r *reach) lockBehindLinks(ctx context.Context, patterns ...[]string) (more bool, err error) {
	for _, list := range patterns {
		sealed, err := git.MatchEntries(ctx, list, onlyLinks(r.entries))
		if err != nil {
			return false, err
		}
		for _, link := range sealed {
			end, hops := r.links.follow(link.Path)
			// A link to a folder above it is a way to the code, not to a test.
			if end == "" || end == "." || strings.HasPrefix(link.Path, end+"/") || !r.once("link", link.Path, "") {
				continue
			}
			for _, behind := range append(hops[1:], end) {
				r.lock(behind)
			}
			more = true
		}
	}
	return more, nil
}

// openBehindLinks warns of hidden links to what is not hidden. That may well be
// the code to work on, so it is for the person to hide.
func (r *reach) openBehindLinks(hidden map[string]bool) (warnings []string) {
	var open []string
	for _, link := range onlyLinks(r.entries) {
		if !hidden[link.Path] {
			continue
		}
		end, _ := r.links.follow(link.Path)
		if end != "." && slices.ContainsFunc(at(r.entries, end), func(e git.Entry) bool { return !hidden[e.Path] }) {
			open = append(open, end)
		}
	}
	if len(open) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Hidden links lead to %s, which the agent can read; use --hide for any that it must not", loop.List(open))}
}

// at returns the entry at a path, or those below it. Entries are sorted by path.
func at(entries []git.Entry, name string) []git.Entry {
	if name == "." {
		return entries
	}
	find := func(name string) (int, bool) {
		return slices.BinarySearchFunc(entries, name, func(e git.Entry, name string) int { return strings.Compare(e.Path, name) })
	}
	if i, found := find(name); found {
		return entries[i : i+1]
	}
	from, _ := find(name + "/")
	to, _ := find(name + "0") // '0' is the character after '/'.
	return entries[from:to]
}

// restoreLinks returns the originals of the links that an agent made and that
// could stand in for work: those that lead out of the tree or to a hidden file,
// and those through which a file gets a locked name.
func restoreLinks(ctx context.Context, repo git.Repo, commit string, changes []git.Change, seal loop.Seal, whole map[string]bool) ([]git.Entry, error) {
	made := slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return !isLink(c.New) || whole[c.New.Path] })
	if len(made) == 0 {
		return nil, nil
	}
	entries, err := repo.Entries(ctx, commit)
	if err != nil {
		return nil, err
	}
	all, err := readLinks(ctx, repo, entries)
	if err != nil {
		return nil, err
	}
	// Both map a path to the links that it casts doubt on.
	reached, renamed := map[string][]string{}, map[string][]string{}
	doubted := map[string]bool{}
	for _, c := range made {
		link := c.New.Path
		end, _ := all.follow(link)
		behind := at(entries, end)
		// The bound keeps many links to one large folder from costing their product.
		if doubted[link] = end == "" || len(renamed)+len(behind) > len(entries)+100_000; doubted[link] {
			continue
		}
		for _, e := range behind {
			alias := path.Join(link, strings.TrimPrefix(e.Path, strings.TrimSuffix(end, ".")))
			reached[e.Path], renamed[alias] = append(reached[e.Path], link), append(renamed[alias], link)
		}
	}
	if err := cmp.Or(doubt(ctx, doubted, seal.Hidden, reached), doubt(ctx, doubted, seal.Locked, renamed)); err != nil {
		return nil, err
	}
	var originals []git.Entry
	for _, c := range made {
		if doubted[c.New.Path] {
			originals = append(originals, c.Old)
		}
	}
	return git.MatchEntries(ctx, notUnlocked(seal), originals)
}

func doubt(ctx context.Context, doubted map[string]bool, patterns []string, casts map[string][]string) error {
	hits, err := git.Match(ctx, patterns, slices.Collect(maps.Keys(casts)))
	for _, hit := range hits {
		for _, link := range casts[hit] {
			doubted[link] = true
		}
	}
	return err
}
