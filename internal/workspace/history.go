package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
)

// maxRecent is how many of the project's commits keep their messages when files are hidden.
const maxRecent = 100

const (
	// startMessage is that of the commit which holds the files. Any older version of
	// the project could hold a hidden file under another name, so none is given.
	startMessage = "Start\n\nSome files are hidden here, so the project's older versions are left out. This commit holds the\n" +
		"files, and the commits that follow it without changing any keep only the project's recent messages.\n"
	withheldMessage = "Change files that are hidden here\n"
)

// recentCommits returns the root and the commits before it, oldest first, with the messages that
// an agent may read. One that changes a hidden file may describe it, so only its subject is
// kept, and not even that if it changes nothing else.
func (v *View) recentCommits(ctx context.Context) ([]git.Commit, error) {
	out, err := v.src.repo.Run(ctx, "rev-list", "--reverse", "--parents", fmt.Sprint("--max-count=", maxRecent), v.root)
	if err != nil {
		return nil, err
	}
	var ids []string
	var compared []git.Commit
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		ids = append(ids, fields[0])
		// A clone without trees would fetch those of each commit in turn.
		if len(fields) > 1 && !strings.HasPrefix(v.src.setting("remote.origin.partialclonefilter", ""), "tree:") {
			compared = append(compared, git.Commit{ID: fields[0], Parents: fields[1:]})
		}
	}
	commits, err := v.src.repo.ReadCommits(ctx, ids...)
	if err != nil {
		return nil, err
	}
	changed, err := v.countChanges(ctx, compared)
	for i, c := range commits {
		switch count, known := changed[c.ID]; {
		case c.Message == startMessage:
		case count.hidden > 0 && count.visible == 0:
			commits[i].Message = withheldMessage
		case count.hidden > 0 || !known:
			subject, _, _ := strings.Cut(c.Message, "\n")
			commits[i].Message = subject + "\n"
		}
	}
	// A worker is sent a history that is filtered already, and must make the same commits of it.
	if len(commits) > 1 && commits[0].Message == startMessage {
		commits = commits[1:]
	}
	return commits, err
}

type changeCount struct{ hidden, visible int }

// countChanges counts, by commit, the files that differ from its first parent's.
func (v *View) countChanges(ctx context.Context, commits []git.Commit) (map[string]changeCount, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	changes, err := v.src.repo.ChangesOfEach(ctx, commits)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, change := range slices.Concat(changes...) {
		paths = append(paths, change.New.MatchPath())
	}
	matches, err := git.Match(ctx, v.patterns, newPathSet(paths))
	hidden, counts := newPathSet(matches), map[string]changeCount{}
	for i, c := range commits {
		var count changeCount
		for _, change := range changes[i] {
			if hidden.has(change.New.MatchPath()) {
				count.hidden++
			} else {
				count.visible++
			}
		}
		counts[c.ID] = count
	}
	return counts, err
}

// Tags returns the tags that "git describe" needs: those of the recent commits, and the
// nearest of each kind. If that is older, it is put on the first commit.
func (v *View) Tags(ctx context.Context) (tags []git.Tag, err error) {
	if _, err := v.filter(ctx, v.root); err != nil {
		return nil, err
	}
	listed, err := v.src.repo.Run(ctx, "for-each-ref", "--format=%(refname:strip=2) %(objectname) %(*objectname) %(tagger)", "refs/tags")
	if err != nil || listed == "" {
		return nil, err
	}
	var nearest []string
	for _, kinds := range []string{"--no-tags", "--tags"} {
		// It fails if there is none.
		name, _ := v.src.repo.Run(ctx, "describe", "--abbrev=0", kinds, v.root)
		nearest = append(nearest, name)
	}
	for line := range strings.SplitSeq(listed, "\n") {
		fields := append(strings.SplitN(line, " ", 4), "", "")
		tag := git.Tag{Name: fields[0], Commit: v.recent[cmp.Or(fields[2], fields[1])], Tagger: fields[3]}
		if tag.Commit == "" && slices.Contains(nearest, tag.Name) {
			tag.Commit = v.start
		}
		if tag.Commit != "" {
			tags = append(tags, tag)
		}
	}
	return tags, nil
}

// filteredTags writes the objects of the agent's tags, and returns its packed-refs file with their IDs.
func (f *folder) filteredTags(ctx context.Context) (refs string, ids []string, err error) {
	tags := f.record.Tags
	if tags == nil {
		tags, err = f.view.Tags(ctx)
	}
	if err != nil || len(tags) == 0 {
		return "", nil, err
	}
	ids, err = f.private.repo.WriteTags(ctx, tags)
	for i, id := range ids {
		refs += id + " refs/tags/" + tags[i].Name + "\n"
	}
	return refs, ids, err
}
