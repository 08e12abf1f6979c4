package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/rondo/rondo/internal/git"
)

// MaxFileSize is the size past which a new file is left out of a snapshot,
// unless it is in Git LFS. The large hosts refuse a push that holds one.
const MaxFileSize = 100 << 20

// Save says how a snapshot is kept.
type Save struct {
	// Ref lies under refs/rondo/.
	Ref string
	// Subject is the commit's message.
	Subject string
}

// Snapshot is a workspace's files as a full commit in the project.
type Snapshot struct {
	Commit, Tree string
	// Dropped lists what was written and is not in the commit, each as
	// "PATH: reason". It is bounded, and safe to print.
	Dropped []string
}

// The reasons for leaving something out of a snapshot.
const (
	atHiddenPath     = "at a hidden path"
	inSubmodule      = "in a submodule"
	nestedRepository = "a nested repository's history (its files are kept)"
	specialFile      = "a pipe, socket or device"
	badName          = "a name that git cannot hold"
	hugeFile         = "over 100 MiB"
)

// dropped maps paths to the reason for leaving them out.
type dropped map[string]string

func (d dropped) add(reason string, paths ...string) {
	for _, p := range paths {
		d[p] = reason
	}
}

const (
	maxDropped     = 50
	maxDroppedName = 250
)

func (d dropped) list() []string {
	var lines []string
	for i, p := range slices.Sorted(maps.Keys(d)) {
		if i == maxDropped {
			return append(lines, fmt.Sprintf("and %d more", len(d)-i))
		}
		name := p[:min(len(p), maxDroppedName)]
		if quoted := strconv.Quote(name); quoted != `"`+name+`"` {
			name = quoted
		}
		lines = append(lines, name+": "+d[p])
	}
	return lines
}

// takeIn stores what a survey found, brings the listing and its tree up to
// date, and returns what it left out.
func (f *folder) takeIn(ctx context.Context, found *survey) (dropped, error) {
	left := maps.Clone(found.odd)
	wanted, err := f.admit(ctx, found.written, left)
	if err != nil {
		return nil, err
	}
	stored, err := f.store(ctx, wanted, found, left)
	if err != nil {
		return nil, err
	}
	for _, p := range found.gone {
		if f.files.inSubmodule(p) {
			left.add(inSubmodule, p)
		} else {
			stored = append(stored, fileOf(git.Removal(p)))
		}
	}
	var changes []git.Entry
	for _, e := range stored {
		if was := f.files.find(e.Path); was == nil || was.Entry != e.Entry {
			changes = append(changes, e.Entry)
		}
	}
	// Only something hidden can be in the way, since all else was surveyed.
	tree, refused, err := f.src.objects.Apply(ctx, f.tree, changes)
	if err != nil {
		return nil, err
	}
	left.add(atHiddenPath, refused...)
	if len(stored) > 0 {
		f.inner.index = git.Stat{}
	}
	f.tree, f.files = tree, f.files.with(slices.DeleteFunc(stored, func(e file) bool {
		return !e.Removed() && left[e.Path] != ""
	}))
	return left, nil
}

// admit returns the files that may go in a commit, and adds the others to left.
func (f *folder) admit(ctx context.Context, written []sighting, left dropped) (map[string]sighting, error) {
	wanted := map[string]sighting{}
	var fresh []git.Entry
	for _, w := range written {
		was := f.files.find(w.path)
		if f.files.inSubmodule(w.path) {
			if was == nil || !f.sameContent(ctx, was) {
				left.add(inSubmodule, w.path)
			}
			continue
		}
		big, err := f.private.tooBig(ctx, w.path, w.size, was)
		if err != nil {
			return nil, err
		}
		if big {
			left.add(hugeFile, w.path)
			continue
		}
		if wanted[w.path] = w; was == nil {
			fresh = append(fresh, git.Entry{Path: w.path})
		}
	}
	_, hidden, err := f.view.split(ctx, fresh)
	for _, p := range hidden {
		delete(wanted, p)
	}
	left.add(atHiddenPath, hidden...)
	return wanted, err
}

// sameContent tells an edit from a file that only looks changed, as one
// whose line ends were converted does.
func (f *folder) sameContent(ctx context.Context, was *file) bool {
	if was.Mode == git.ModeSymlink || was.Mode == git.ModeSubmodule {
		return false
	}
	id, err := f.private.repo.Run(ctx, "hash-object", "--", "./"+was.Path)
	return err == nil && id == was.ID
}

func (f *folder) store(ctx context.Context, wanted map[string]sighting, found *survey, left dropped) (stored []file, err error) {
	take := func(e git.Entry) {
		// The look from before the file was read, so that a write in between shows.
		file := fileOf(e)
		file.note(wanted[e.Path].stat, found.at)
		stored = append(stored, file)
		delete(wanted, e.Path)
	}
	for _, e := range f.storeVerbatim(ctx, wanted) {
		take(e)
	}
	if len(wanted) == 0 {
		return stored, nil
	}
	paths := slices.Sorted(maps.Keys(wanted))
	var known listing
	for _, p := range paths {
		if was := f.files.find(p); was != nil {
			known = append(known, fileOf(was.Entry))
		}
	}
	entries, err := f.private.store(ctx, known, paths)
	again := false
	for _, e := range entries {
		again = f.src.objects.DropDamaged(e.ID) || again
	}
	if again {
		entries, err = f.private.store(ctx, known, paths)
	}
	for _, e := range entries {
		take(e.Entry)
	}
	left.add(badName, slices.Collect(maps.Keys(wanted))...)
	return stored, err
}
