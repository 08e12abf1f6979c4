package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
)

// maxRefFile bounds what is read of each file in which the agent's git keeps refs.
const maxRefFile = 16 << 20

// rescue keeps the commits that the agent made and left aside: on a detached
// HEAD, on another branch, in the stash. Those on the checked-out branch are
// only the past of its files. Each is kept under save's ref with "-" and its
// short ID added; with hidden files, as one full commit of its tree.
//
// The agent's repository is read as data, and git sees only a copy of it.
func (w *Workspace) rescue(ctx context.Context, save Save) error {
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	tips := slices.DeleteFunc(w.tips(root), func(id string) bool { return w.src.objects.Has(ctx, id) })
	if len(tips) == 0 {
		return nil
	}
	scratch, repo, err := w.scratchStore()
	if err != nil {
		return err
	}
	defer scratch.Close()
	if err := w.copyObjects(root, scratch); err != nil {
		return err
	}
	seen, err := w.view.Filter(ctx, w.record.Held)
	if err != nil {
		return err
	}
	if err := scratch.WriteFile("shallow", []byte(w.src.file("shallow")), 0o600); err != nil {
		return err
	}
	defer func() { _ = scratch.Remove("shallow") }()
	for _, tip := range tips {
		// A commit that the agent itself has damaged is past saving.
		commit, err := repo.Run(ctx, "rev-parse", "--verify", tip+"^{commit}")
		if err == nil {
			_, err = repo.Run(ctx, "rev-list", "--quiet", "--objects", commit, "^"+seen)
		}
		if git.ExitCode(err) > 0 {
			continue
		}
		if err == nil {
			err = w.keepStray(ctx, repo, commit, seen, save)
		}
		if err != nil {
			return fmt.Errorf("keep the agent's commit %.12s: %w", tip, err)
		}
	}
	return nil
}

func (w *Workspace) keepStray(ctx context.Context, scratch git.Repo, commit, seen string, save Save) error {
	base := w.private.path("objects/stray")
	id, err := scratch.Feed(ctx, strings.NewReader(commit+"\n^"+seen+"\n"), "pack-objects", "--quiet", "--revs", "--local", base)
	if err != nil {
		return err
	}
	pack, err := os.Open(base + "-" + strings.TrimSpace(string(id)) + ".pack")
	if err != nil {
		return err
	}
	defer pack.Close()
	// Unpacking names each object by its content, whatever the agent called it.
	if _, err := w.src.repo.Feed(ctx, pack, "unpack-objects", "-q"); err != nil {
		return err
	}
	save.Ref = fmt.Sprintf("%s-%.12s", save.Ref, commit)
	if len(w.record.Hidden) == 0 {
		return w.src.keep(ctx, save.Ref, commit)
	}
	_, err = w.view.Graft(ctx, commit, w.record.Held, save)
	return err
}

// tips returns what the agent's refs name, but for the checked-out branch.
func (w *Workspace) tips(root *os.Root) []string {
	var tips []string
	add := func(id string) {
		if len(id) == len(w.record.Held) && strings.Trim(id, "0123456789abcdef") == "" {
			tips = append(tips, id)
		}
	}
	read := func(name string) string {
		content, _ := readRegular(root, ".git/"+name, maxRefFile)
		return strings.TrimSpace(string(content))
	}
	head := read("HEAD")
	add(head)
	current := strings.TrimPrefix(head, "ref: ")
	for _, name := range regularFiles(root, ".git/refs") {
		if name = strings.TrimPrefix(name, ".git/"); name != current {
			add(read(name))
		}
	}
	if packed := read("packed-refs"); packed != strings.TrimSpace(w.inner.fixed["packed-refs"]) {
		for line := range strings.SplitSeq(packed, "\n") {
			if id, name, _ := strings.Cut(line, " "); name != current && (name == "refs/stash" || strings.HasPrefix(name, "refs/heads/")) {
				add(id)
			}
		}
	}
	// All stashes but the newest are named only by this log: "OLD NEW ...".
	for line := range strings.Lines(read("logs/refs/stash")) {
		if fields := strings.Fields(line); len(fields) > 1 {
			add(fields[1])
		}
	}
	slices.Sort(tips)
	return slices.Compact(tips)
}

// copyObjects copies the objects that the agent's git wrote.
func (w *Workspace) copyObjects(root, scratch *os.Root) error {
	for _, from := range regularFiles(root, ".git/objects") {
		name := strings.TrimPrefix(from, ".git/")
		packed := strings.HasSuffix(name, ".pack") || strings.HasSuffix(name, ".idx")
		if _, ours := w.inner.packs[name]; ours || !packed && strings.IndexByte(name[len("objects/"):], '/') != 2 {
			continue
		}
		err := create(scratch, name, 0o400, func(out io.Writer) error {
			_, err := copyFrom(root, from, out)
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// regularFiles lists what it can of the files below a folder, following no link.
func regularFiles(root *os.Root, dir string) []string {
	if !throughFolders(root, dir+"/file") {
		return nil
	}
	var names []string
	children, _ := readDir(root, dir)
	for _, child := range children {
		if name := dir + "/" + child.Name(); child.IsDir() {
			names = append(names, regularFiles(root, name)...)
		} else if child.Type().IsRegular() {
			names = append(names, name)
		}
	}
	return names
}
