package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
)

// View maps between a project's commits and what an agent may see of them.
//
// A file is hidden if the patterns select it, unless the agent wrote it. Snapshots
// say in their committer's name which patterns they were taken under, so that
// any machine can tell the agent's own files from the history alone.
type View struct {
	src *source
	// repo is where filtered commits are written.
	repo     git.Repo
	root     string
	patterns []string
	commits  map[string]git.Commit
	filtered map[string]filtered
	// start is the first filtered commit, and recent holds those that stand for the root and the commits before it.
	start  string
	recent map[string]string
	// last is the commit that was written last, and lastChanges what it changes.
	last        git.Commit
	lastChanges []git.Entry
}

// filtered is what an agent sees in place of a commit.
type filtered struct {
	commit, tree string
	// hidden holds the paths of the files that it lacks.
	hidden pathSet
}

// OpenView returns the view that lacks the hidden files, and of the history before root has only messages.
func OpenView(ctx context.Context, project, root string, hidden []string) (*View, error) {
	src, err := openSource(ctx, project)
	if err != nil {
		return nil, err
	}
	return newView(src, src.repo, root, hidden), nil
}

func newView(src *source, repo git.Repo, root string, hidden []string) *View {
	return &View{src: src, repo: repo, root: root, patterns: hidden, commits: map[string]git.Commit{}, filtered: map[string]filtered{}}
}

// read returns a commit of the project.
func (v *View) read(ctx context.Context, id string) (git.Commit, error) {
	if _, ok := v.commits[id]; !ok {
		commits, err := v.src.repo.ReadCommits(ctx, id)
		if err != nil {
			return git.Commit{}, err
		}
		v.commits[id] = commits[0]
	}
	return v.commits[id], nil
}

// Filter returns the commit that an agent sees in place of a full one: the same
// on every machine, and the commit itself if nothing is hidden. It is written
// to the project's store, and no ref keeps it.
func (v *View) Filter(ctx context.Context, commit string) (string, error) {
	seen, err := v.filter(ctx, commit)
	return seen.commit, err
}

func (v *View) filter(ctx context.Context, id string) (filtered, error) {
	if len(v.patterns) == 0 {
		c, err := v.read(ctx, id)
		return filtered{commit: id, tree: c.Tree}, err
	}
	if _, ok := v.filtered[v.root]; !ok {
		if err := v.filterRoot(ctx); err != nil {
			return filtered{}, err
		}
	}
	if seen, ok := v.filtered[id]; ok {
		return seen, nil
	}
	commits, err := v.unfiltered(ctx, id)
	if err == nil {
		err = v.filterLine(ctx, commits)
	}
	return v.filtered[id], err
}

func (v *View) filterRoot(ctx context.Context) error {
	root, err := v.read(ctx, v.root)
	if err != nil {
		return err
	}
	hidden, err := v.src.repo.MatchCommit(ctx, v.root, v.patterns)
	if err != nil {
		return err
	}
	paths := git.Paths(hidden)
	recent, err := v.recentCommits(ctx)
	if err != nil {
		return err
	}
	first := recent[0]
	drafts := []git.Draft{{Tree: root.Tree, Changes: removals(paths), Author: first.Author, Committer: first.Committer, Message: startMessage}}
	for _, c := range recent {
		drafts = append(drafts, git.Draft{Author: c.Author, Committer: c.Committer, Message: c.Message})
	}
	made, err := v.repo.WriteCommits(ctx, "", drafts...)
	if err != nil {
		return err
	}
	v.start, v.recent = made[0].ID, map[string]string{}
	for i, c := range recent {
		v.recent[c.ID] = made[i+1].ID
	}
	v.filtered[v.root] = filtered{commit: v.recent[v.root], tree: made[0].Tree, hidden: newPathSet(paths)}
	return nil
}

// unfiltered returns the commits that lead from a filtered one to id, oldest first.
func (v *View) unfiltered(ctx context.Context, id string) ([]git.Commit, error) {
	isFiltered := func(id string) bool { return v.filtered[id].commit != "" }
	followsFiltered := func(c git.Commit) bool { return len(c.Parents) > 0 && isFiltered(c.Parents[0]) }
	if c, err := v.read(ctx, id); err != nil || followsFiltered(c) {
		return []git.Commit{c}, err
	}
	out, err := v.src.repo.Run(ctx, "rev-list", "--first-parent", "--reverse", id, "^"+v.root)
	if err != nil {
		return nil, err
	}
	commits, err := v.src.repo.ReadCommits(ctx, slices.DeleteFunc(strings.Fields(out), isFiltered)...)
	if err == nil && (len(commits) == 0 || !followsFiltered(commits[0])) {
		err = fmt.Errorf("commit %s does not descend from the loop's first commit, %s", id, v.root)
	}
	return commits, err
}

// filterLine filters a line of commits, of which the first has a filtered parent.
func (v *View) filterLine(ctx context.Context, commits []git.Commit) error {
	changes, err := v.src.repo.ChangesOfEach(ctx, commits)
	if err != nil {
		return err
	}
	var byOthers []string
	for i, c := range commits {
		if !v.isSnapshot(c) {
			for _, change := range changes[i] {
				byOthers = append(byOthers, change.New.MatchPath())
			}
		}
	}
	matches, err := git.Match(ctx, v.patterns, byOthers)
	if err != nil {
		return err
	}
	selected := newPathSet(matches)

	parent := v.filtered[commits[0].Parents[0]]
	hidden := []pathSet{parent.hidden}
	var drafts []git.Draft
	var content []git.Entry
	for i, c := range commits {
		hides := func(e git.Entry) bool { return selected.has(e.MatchPath()) }
		if v.isSnapshot(c) {
			hides = func(e git.Entry) bool { return hidden[i].has(e.Path) }
		}
		visible, after := filterChanges(git.NewSides(changes[i]), hidden[i], hides)
		hidden = append(hidden, after)
		drafts = append(drafts, git.Draft{Changes: visible, Author: c.Author, Committer: c.Committer, Message: c.Message})
		content = append(content, visible...)
	}
	return v.src.withContent(ctx, content, func() error {
		made, err := v.repo.WriteCommits(ctx, parent.commit, drafts...)
		for i, c := range made {
			v.filtered[commits[i].ID] = filtered{commit: c.ID, tree: c.Tree, hidden: hidden[i+1]}
		}
		return err
	})
}

// filterChanges returns the changes as an agent sees them, and the paths that are hidden after them.
func filterChanges(changes []git.Entry, before pathSet, hides func(git.Entry) bool) (visible []git.Entry, after pathSet) {
	var hidden []string
	for _, e := range changes {
		if !e.Removed() && hides(e) {
			hidden = append(hidden, e.Path)
			e = git.Removal(e.Path)
		}
		visible = append(visible, e)
	}
	changed := newPathSet(git.Paths(changes))
	if len(hidden) == 0 && !slices.ContainsFunc(changed, before.has) {
		return visible, before
	}
	return visible, newPathSet(append(slices.DeleteFunc(slices.Clone(before), changed.has), hidden...))
}

// snapshotCommitter is the committer's name on the snapshots that are taken under the view's patterns.
func (v *View) snapshotCommitter() string {
	sum := sha256.Sum256([]byte(strings.Join(v.patterns, "\n")))
	return fmt.Sprintf("Rondo (view %x)", sum[:4])
}

func (v *View) isSnapshot(c git.Commit) bool {
	return strings.HasPrefix(c.Committer, v.snapshotCommitter()+" <")
}

// replacesHidden returns a test of whether a new file would take the place of a hidden
// one. It ignores case, because the disk of a round or of the person may.
func (seen filtered) replacesHidden() func(path string) bool {
	hidden := seen.hidden.lowered()
	return func(path string) bool { return hidden.overlaps(strings.ToLower(path)) }
}

// commit writes an agent's changes as a child of parent. If they change nothing, it returns parent.
func (v *View) commit(ctx context.Context, parent string, changes []git.Entry, message string) (git.Commit, error) {
	base, err := v.read(ctx, parent)
	if err != nil || len(changes) == 0 {
		return base, err
	}
	name, _ := v.src.identity()
	draft := git.Draft{Changes: changes, Message: strings.TrimSpace(message) + "\n"}
	if slices.Equal(v.last.Parents, []string{parent}) && v.last.Message == draft.Message && slices.Equal(v.lastChanges, changes) {
		return v.last, nil
	}
	if len(v.patterns) > 0 {
		name = v.snapshotCommitter()
	}
	draft.Author, draft.Committer = v.src.signatures(name)
	made, err := v.src.repo.WriteCommits(ctx, parent, draft)
	if err != nil || made[0].Tree == base.Tree {
		return base, err
	}
	v.commits[made[0].ID] = made[0]
	v.last, v.lastChanges = made[0], changes
	return made[0], nil
}

// Graft turns work that was done on parent's filtered commit into a full child
// of parent. Of that work, which must be in the project's store, only the tree
// and the message count.
func (v *View) Graft(ctx context.Context, work, parent string, save Save) (Snapshot, error) {
	seen, err := v.filter(ctx, parent)
	if err != nil {
		return Snapshot{}, err
	}
	tip, err := v.read(ctx, work)
	if err != nil {
		return Snapshot{}, err
	}
	changes, err := v.repo.Changes(ctx, seen.tree, tip.Tree)
	if err != nil {
		return Snapshot{}, err
	}
	left := leftOut{}
	replacesHidden := seen.replacesHidden()
	var kept []git.Entry
	for _, c := range changes {
		switch {
		case isNotes(c.New.Path):
		case c.Old.Removed() && replacesHidden(c.New.Path):
			left[c.New.Path] = omission{reason: replacesHiddenFile}
		default:
			kept = append(kept, c.New)
		}
	}
	made, err := v.commit(ctx, parent, kept, save.message(cleanMessage(tip.Message, maxMessage)))
	if err != nil {
		return Snapshot{}, err
	}
	return Snapshot{Commit: made.ID, Tree: made.Tree, Dropped: left.sentences()}, v.src.keep(ctx, save.Ref, made.ID)
}

func removals(paths []string) []git.Entry {
	entries := make([]git.Entry, len(paths))
	for i, path := range paths {
		entries[i] = git.Removal(path)
	}
	return entries
}
