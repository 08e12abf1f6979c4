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
	"github.com/rondo/rondo/internal/text"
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
		target, err := io.ReadAll(io.LimitReader(content, maxLinkText))
		all[e.Path] = string(target)
		return err
	})
}

// follow returns the path that a link ends at, and the links on the way. The
// path is "" if it lies outside the tree, or if there is no end.
func (l links) follow(link string) (end string, hops []string) {
	end = "."
	for rest := strings.Split(link, "/"); len(rest) > 0; {
		next := path.Join(end, rest[0])
		target, isLink := l[next]
		rest = rest[1:]
		switch {
		case next == "..", path.IsAbs(target), len(hops) > maxHops:
			return "", hops
		case isLink:
			hops = append(hops, next)
			rest = append(strings.Split(target, "/"), rest...)
		default:
			end = next
		}
	}
	return end, hops
}

// behindLinks returns patterns for what sealed links lead to, since a test could
// otherwise be rewritten under its other name. It skips the links in followed, and adds to it.
func (s *survey) behindLinks(ctx context.Context, followed map[string]bool, sealed ...[]string) (patterns []string, err error) {
	for _, list := range sealed {
		matched, err := git.MatchEntries(ctx, list, onlyLinks(s.tree.Entries))
		if err != nil {
			return nil, err
		}
		for _, link := range matched {
			end, hops := s.links.follow(link.Path)
			// A link to a folder above it is a way to the code, not to a test.
			if end == "" || end == "." || strings.HasPrefix(link.Path, end+"/") || followed[link.Path] {
				continue
			}
			followed[link.Path] = true
			for _, behind := range append(hops[1:], end) {
				patterns = append(patterns, loop.PatternFor(behind))
			}
		}
	}
	return patterns, nil
}

// warnOfHiddenLinks names the visible files that hidden links lead to. They may well be
// the code to work on, so it is for the person to hide them.
func (s *survey) warnOfHiddenLinks(hidden map[string]bool) []string {
	var visible []string
	for _, link := range onlyLinks(s.tree.Entries) {
		if !hidden[link.Path] {
			continue
		}
		end, _ := s.links.follow(link.Path)
		if end != "." && slices.ContainsFunc(at(s.tree.Entries, end), func(e git.Entry) bool { return !hidden[e.Path] }) {
			visible = append(visible, end)
		}
	}
	if len(visible) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Hidden links lead to %s, which the agent can read; hide any that it must not", text.List(visible))}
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

// maxAliases keeps many links to one large folder from costing their product.
const maxAliases = 100_000

// suspectLinks returns the originals of the new links that could stand in for work: those
// that lead out of the tree or to a hidden file, and those that give a file a locked name.
func (w *work) suspectLinks(ctx context.Context, undone edits) ([]git.Entry, error) {
	made := w.where(func(file string) bool { return isLink(w.changes[file].New) && !undone.has(file) })
	if len(made) == 0 {
		return nil, nil
	}
	entries, err := w.repo.Entries(ctx, w.commit)
	if err != nil {
		return nil, err
	}
	all, err := readLinks(ctx, w.repo, entries)
	if err != nil {
		return nil, err
	}
	// These map each file behind a link, by its own name and by its new one, to the links.
	targets, aliases := map[string][]string{}, map[string][]string{}
	suspect := map[string]bool{}
	for _, link := range made {
		end, _ := all.follow(link)
		behind := at(entries, end)
		if end == "" || len(aliases)+len(behind) > len(entries)+maxAliases {
			suspect[link] = true
			continue
		}
		for _, e := range behind {
			alias := path.Join(link, strings.TrimPrefix(e.Path, strings.TrimSuffix(end, ".")))
			targets[e.Path] = append(targets[e.Path], link)
			aliases[alias] = append(aliases[alias], link)
		}
	}
	if err := cmp.Or(markLinks(ctx, suspect, w.seal.Hidden, targets), markLinks(ctx, suspect, w.seal.Locked, aliases)); err != nil {
		return nil, err
	}
	return git.MatchEntries(ctx, notUnlocked(w.seal), w.before(w.where(func(file string) bool { return suspect[file] })))
}

// markLinks marks the links of each path that the patterns select.
func markLinks(ctx context.Context, marked map[string]bool, patterns []string, linksOf map[string][]string) error {
	hits, err := git.Match(ctx, patterns, slices.Collect(maps.Keys(linksOf)))
	for _, hit := range hits {
		for _, link := range linksOf[hit] {
			marked[link] = true
		}
	}
	return err
}
