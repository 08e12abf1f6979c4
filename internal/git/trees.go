package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

const (
	modeTree = "40000"
	// maxCachedTrees bounds the memory of a loop with many iterations.
	maxCachedTrees = 256
)

// sortName is what git orders the entries of one tree by.
func (e Entry) sortName() string {
	if e.Mode == modeTree {
		return e.Path + "/"
	}
	return e.Path
}

// readTree returns one level of a tree. The empty ID is the empty tree.
func (o *Objects) readTree(ctx context.Context, id string) ([]Entry, error) {
	if entries, ok := o.trees[id]; ok || id == "" {
		return entries, nil
	}
	content, err := o.Read(ctx, "tree", id)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for size := len(id) / 2; len(content) > 0; {
		head, rest, _ := bytes.Cut(content, []byte{0})
		mode, name, _ := strings.Cut(string(head), " ")
		if len(rest) < size || strings.Contains(name, "/") || !SafePath(name) {
			return nil, unsafePath(id, name)
		}
		entries = append(entries, Entry{Mode: canonical(mode), ID: hex.EncodeToString(rest[:size]), Path: name})
		content = rest[size:]
	}
	o.remember(id, entries)
	return entries, nil
}

// SafePath reports whether writing at a path stays inside a folder, and out of its .git.
func SafePath(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git") {
			return false
		}
	}
	return true
}

func unsafePath(tree, path string) error {
	return fmt.Errorf("tree %s holds %q, which is not safe to check out", tree, path)
}

// canonical maps the modes that old tools wrote to today's, as git does.
func canonical(mode string) string {
	bits, _ := strconv.ParseUint(mode, 8, 32)
	switch kind := bits & syscall.S_IFMT; {
	case kind == syscall.S_IFDIR:
		return modeTree
	case kind == syscall.S_IFLNK:
		return ModeSymlink
	case kind != syscall.S_IFREG:
		return ModeSubmodule
	case bits&0o100 != 0:
		return ModeProgram
	}
	return ModeFile
}

func (o *Objects) remember(id string, entries []Entry) {
	if len(o.trees) >= maxCachedTrees {
		clear(o.trees)
	}
	o.trees[id] = entries
}

// Changes returns what turns one tree into another, sorted by path, reading
// only the folders that differ. From the empty ID, that is every entry.
func (o *Objects) Changes(ctx context.Context, from, to string) ([]Entry, error) {
	if from == "" {
		return o.all(ctx, to)
	}
	var changes []Entry
	err := o.compare(ctx, "", from, to, func(e Entry) {
		if e.Mode != modeTree {
			changes = append(changes, e)
		}
	})
	return changes, err
}

// all lists a whole tree in one call, where compare would ask for each folder.
func (o *Objects) all(ctx context.Context, tree string) ([]Entry, error) {
	// This tells a tree that is missing from any other failure.
	if top, err := o.readTree(ctx, tree); len(top) == 0 {
		return nil, err
	}
	entries, err := o.repo.Entries(ctx, tree)
	if i := slices.IndexFunc(entries, func(e Entry) bool { return !SafePath(e.Path) }); i >= 0 {
		return nil, unsafePath(tree, entries[i].Path)
	}
	return entries, err
}

// compare visits the changes below dir, and the folders that hold them.
func (o *Objects) compare(ctx context.Context, dir, from, to string, visit func(Entry)) error {
	if from == to {
		return nil
	}
	before, err := o.readTree(ctx, from)
	if err != nil {
		return err
	}
	after, err := o.readTree(ctx, to)
	for err == nil && len(before)+len(after) > 0 {
		var was, is Entry
		switch {
		case len(before) > 0 && len(after) > 0 && before[0].sortName() == after[0].sortName():
			was, is, before, after = before[0], after[0], before[1:], after[1:]
		case len(after) == 0 || len(before) > 0 && before[0].sortName() < after[0].sortName():
			was, is, before = before[0], Removal(before[0].Path), before[1:]
		default:
			is, after = after[0], after[1:]
		}
		if was == is {
			continue
		}
		if is.Path = dir + is.Path; was.Mode != modeTree || !is.Removed() {
			visit(is)
		}
		if was.Mode == modeTree || is.Mode == modeTree {
			err = o.compare(ctx, is.Path+"/", was.ID, is.ID, visit)
		}
	}
	return err
}

// Apply writes the tree that changes make of another, and returns its ID. It
// leaves out and returns each addition that would displace something which no
// change removes: a file where a folder is, or the other way round.
func (o *Objects) Apply(ctx context.Context, tree string, changes []Entry) (id string, refused []string, err error) {
	if len(changes) == 0 {
		return tree, nil, nil
	}
	if id, err = o.apply(ctx, tree, "", changes, &refused); id == "" && err == nil {
		id, err = o.Write("tree", nil)
	}
	slices.Sort(refused)
	return id, refused, err
}

// apply changes the folder dir, and returns the empty ID if nothing is left in it.
func (o *Objects) apply(ctx context.Context, tree, dir string, changes []Entry, refused *[]string) (string, error) {
	old, err := o.readTree(ctx, tree)
	if err != nil {
		return "", err
	}
	entries := make(map[string]Entry, len(old))
	for _, e := range old {
		entries[e.Path] = e
	}
	// Removals first, then folders, then files: each may make room for the next.
	below := map[string][]Entry{}
	var additions []Entry
	for _, c := range changes {
		switch name, _, deeper := strings.Cut(c.Path[len(dir):], "/"); {
		case deeper:
			below[name] = append(below[name], c)
		case !c.Removed():
			additions = append(additions, Entry{Mode: c.Mode, ID: c.ID, Path: name})
		case entries[name].Mode != modeTree:
			delete(entries, name)
		}
	}
	for name, inside := range below {
		if e, ok := entries[name]; ok && e.Mode != modeTree {
			*refused = append(*refused, Paths(slices.DeleteFunc(inside, Entry.Removed))...)
			continue
		}
		id, err := o.apply(ctx, entries[name].ID, dir+name+"/", inside, refused)
		if err != nil {
			return "", err
		}
		if entries[name] = (Entry{Mode: modeTree, ID: id, Path: name}); id == "" {
			delete(entries, name)
		}
	}
	for _, e := range additions {
		if entries[e.Path].Mode == modeTree {
			*refused = append(*refused, dir+e.Path)
		} else {
			entries[e.Path] = e
		}
	}
	if len(entries) == 0 {
		return "", nil
	}
	return o.writeTree(slices.Collect(maps.Values(entries)))
}

func (o *Objects) writeTree(entries []Entry) (string, error) {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.sortName(), b.sortName()) })
	var content []byte
	for _, e := range entries {
		content = append(append(content, e.Mode+" "+e.Path...), 0)
		content, _ = hex.AppendDecode(content, []byte(e.ID))
	}
	id, err := o.Write("tree", content)
	if err == nil {
		o.remember(id, entries)
	}
	return id, err
}
