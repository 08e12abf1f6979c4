package git

import (
	"context"
	"slices"
	"strings"
)

// Entry is a file, symlink or submodule in a tree.
type Entry struct {
	Mode, ID, Path string
}

// The modes of an entry.
const (
	ModeFile      = "100644"
	ModeProgram   = "100755"
	ModeSymlink   = "120000"
	ModeSubmodule = "160000"
)

// Entries lists everything in a commit or tree, sorted by path.
func (r Repo) Entries(ctx context.Context, commit string) ([]Entry, error) {
	return r.listTree(ctx, "-r", commit)
}

// Submodules lists the submodules in a commit or tree, sorted by path.
func (r Repo) Submodules(ctx context.Context, commit string) ([]Entry, error) {
	folders, err := r.listTree(ctx, "-rd", commit)
	return slices.DeleteFunc(folders, func(e Entry) bool { return e.Mode != ModeSubmodule }), err
}

func (r Repo) listTree(ctx context.Context, flags, commit string) ([]Entry, error) {
	lines, err := r.List(ctx, "ls-tree", flags, "-z", "--full-tree", "--end-of-options", commit)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(lines))
	for i, line := range lines {
		entries[i] = parseEntry(line)
	}
	return entries, nil
}

// parseEntry reads a line of ls-tree: "MODE TYPE ID\tPATH".
func parseEntry(line string) Entry {
	meta, path, _ := strings.Cut(line, "\t")
	return Entry{Mode: meta[:6], ID: meta[strings.LastIndexByte(meta, ' ')+1:], Path: path}
}

// Paths returns the path of each entry.
func Paths(entries []Entry) []string {
	paths := slices.Grow([]string(nil), len(entries))
	for _, e := range entries {
		paths = append(paths, e.Path)
	}
	return paths
}

// Split returns the items of output that git printed under -z.
func Split(out []byte) []string {
	return slices.DeleteFunc(strings.Split(string(out), "\x00"), func(item string) bool { return item == "" })
}

// MatchPath is the path to give Match: patterns see a submodule as a folder.
func (e Entry) MatchPath() string {
	if e.Mode == ModeSubmodule {
		return e.Path + "/"
	}
	return e.Path
}

// Regular reports whether the entry is an ordinary file.
func (e Entry) Regular() bool { return strings.HasPrefix(e.Mode, "100") }

// Removal returns the change that takes a path out of a tree. In a list of
// changes, any other entry is what its path now holds.
func Removal(path string) Entry { return Entry{Path: path} }

// Removed reports whether a change is a removal.
func (e Entry) Removed() bool { return e.ID == "" }
