package workspace

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
)

// reason says why something is not in a snapshot, in words that follow its path.
type reason string

const (
	replacesHiddenFile reason = "would replace a hidden file, so it was not committed"
	insideSubmodule    reason = "is a submodule or holds one, so the change there was not committed"
	submoduleList      reason = "was left as it was, because a submodule cannot be added, and can only be removed or moved whole"
	nestedRepository   reason = "is the history of a nested repository, so it was not committed, though the files beside it were"
	specialFile        reason = "is a pipe, socket or device, so it was not committed and has no content to keep"
	badName            reason = "has a name that git cannot hold, so it was not committed"
	hugeFile           reason = "is over 100 MiB, so it was not committed"
	encryptedFile      reason = "is a file that the project encrypts, which Rondo cannot do, so it was not committed"
	caseTwin           reason = "differs from another file only in case, which this disk ignores, so it was left as it was"
)

// omission is something that the agent wrote and a snapshot does not hold.
type omission struct {
	reason reason
	// copy or patch is the file in which it is kept, if there is one.
	copy, patch string
}

// leftOut holds omissions by their paths.
type leftOut map[string]omission

func (l leftOut) paths() []string { return slices.Sorted(maps.Keys(l)) }

const (
	maxDropped     = 50
	maxDroppedName = 250
)

func (l leftOut) sentences() []string {
	var lines []string
	for i, p := range l.paths() {
		if i == maxDropped {
			return append(lines, fmt.Sprintf("%s and %d more paths were not committed either.", printable(p, maxDroppedName), len(l)-i-1))
		}
		o := l[p]
		line := printable(p, maxDroppedName) + " " + string(o.reason)
		switch {
		case o.copy != "":
			line += "; a copy is kept at " + printable(o.copy, 4*maxDroppedName)
		case o.patch != "":
			line += "; the change is kept as a patch at " + printable(o.patch, 4*maxDroppedName)
		}
		lines = append(lines, line+".")
	}
	return lines
}

func printable(name string, limit int) string {
	name = name[:min(len(name), limit)]
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` {
		return quoted
	}
	return name
}

// keepCopies puts the files that were left out at the same paths under dir, in place of earlier copies.
func (l leftOut) keepCopies(from *os.Root, dir string) error {
	for p, o := range l {
		files := regularFiles(from, p)
		if info, err := from.Lstat(p); err == nil && info.Mode().IsRegular() {
			files = []string{p}
		}
		for _, name := range files {
			if err := keepCopy(from, name, dir); err != nil {
				return fmt.Errorf("keep a copy of %q: %w", name, err)
			}
			o.copy = filepath.Join(dir, p)
		}
		l[p] = o
	}
	return nil
}

func keepCopy(from *os.Root, name, dir string) error {
	to, err := openLeftOut(dir)
	if err != nil {
		return err
	}
	defer to.Close()
	if err := makeFolders(to, path.Dir(name)); err != nil {
		return err
	}
	if err := removeAll(to, name); err != nil {
		return err
	}
	// A hard link takes no time and no space, however big the file is.
	if err := os.Link(filepath.Join(from.Name(), name), filepath.Join(dir, name)); err == nil && sameFile(from, to, name) {
		return nil
	}
	return create(to, name, 0o600, func(w io.Writer) error { return copyOut(from, name, w) })
}

// sameFile guards against an agent that swaps a folder for a link to the outside while it is saved.
func sameFile(a, b *os.Root, name string) bool {
	first, err := a.Lstat(name)
	if err != nil {
		return false
	}
	second, err := b.Lstat(name)
	return err == nil && os.SameFile(first, second)
}

func openLeftOut(dir string) (*os.Root, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}
