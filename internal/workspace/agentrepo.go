package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
)

// maxRefFile bounds what is read of each file in which the agent's git keeps refs.
const maxRefFile = 16 << 20

// agentRefs reads the refs of the .git inside a workspace. Git cannot be asked,
// because it would obey the agent's configuration there.
type agentRefs struct {
	root *os.Root
}

func (a agentRefs) read(name string) string {
	content, _ := readRegular(a.root, ".git/"+name, maxRefFile)
	return strings.TrimSpace(string(content))
}

// packed returns the IDs in packed-refs, by name.
func (a agentRefs) packed() map[string]string {
	refs := map[string]string{}
	for line := range strings.SplitSeq(a.read("packed-refs"), "\n") {
		id, name, _ := strings.Cut(line, " ")
		refs[name] = id
	}
	return refs
}

// head returns the commit that is checked out, or "" if there is none.
func (a agentRefs) head() string {
	id := a.read("HEAD")
	if branch, ok := strings.CutPrefix(id, "ref: "); ok {
		id = a.read(branch)
		if id == "" {
			id = a.packed()[branch]
		}
	}
	if !fullID.MatchString(id) {
		return ""
	}
	return id
}

// sideTips returns what a detached HEAD, the stash and all refs but the checked-out branch name.
func (a agentRefs) sideTips() []string {
	head := a.read("HEAD")
	current := strings.TrimPrefix(head, "ref: ")
	tips := []string{head}
	for _, name := range regularFiles(a.root, ".git/refs") {
		name = strings.TrimPrefix(name, ".git/")
		if name != current {
			tips = append(tips, a.read(name))
		}
	}
	for name, id := range a.packed() {
		if name != current && (name == "refs/stash" || strings.HasPrefix(name, "refs/heads/")) {
			tips = append(tips, id)
		}
	}
	// All stashes but the newest are named only by this log: "OLD NEW ...".
	for line := range strings.Lines(a.read("logs/refs/stash")) {
		if fields := strings.Fields(line); len(fields) > 1 {
			tips = append(tips, fields[1])
		}
	}
	slices.Sort(tips)
	return slices.DeleteFunc(slices.Compact(tips), func(id string) bool { return !fullID.MatchString(id) })
}

// agentObjectsDir holds a copy of the objects that the agent's git wrote.
const agentObjectsDir = "agent-objects"

// agentObjects returns a repository with a copy of the agent's objects, that also
// reads the history which they build on. The caller calls remove when it is done.
func (w *Workspace) agentObjects(root *os.Root) (repo git.Repo, remove func(), err error) {
	dir := w.private.path(agentObjectsDir)
	remove = func() { _ = os.RemoveAll(dir) }
	if err := Empty(dir); err != nil {
		return repo, remove, err
	}
	copies, err := os.OpenRoot(dir)
	if err != nil {
		return repo, remove, err
	}
	defer copies.Close()
	for _, from := range regularFiles(root, ".git/objects") {
		name := strings.TrimPrefix(from, ".git/objects/")
		_, ours := w.inner.packs["objects/"+name]
		packed := strings.HasSuffix(name, ".pack") || strings.HasSuffix(name, ".idx")
		loose := strings.IndexByte(name, '/') == 2
		if ours || !packed && !loose {
			continue
		}
		err := create(copies, name, 0o400, func(out io.Writer) error { return copyOut(root, from, out) })
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return repo, remove, err
		}
	}
	history := w.src.objectDir
	if len(w.record.Hidden) > 0 {
		history = w.private.path("objects")
	}
	repo = w.private.repo
	repo.Vars = []string{"GIT_OBJECT_DIRECTORY=" + dir, alternates(history)}
	return repo, remove, nil
}
