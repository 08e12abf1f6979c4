package workspace

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/rondo/rondo/internal/git"
)

// keepSideCommits keeps the commits that the agent made and left aside: on a detached
// HEAD, on another branch, in the stash. Those on the checked-out branch become
// the snapshot. Each is kept under save's ref with "-" and its short ID added;
// with hidden files, as one full commit of its tree.
func (w *Workspace) keepSideCommits(ctx context.Context, save Save) error {
	root, err := w.openRoot()
	if err != nil {
		return err
	}
	defer root.Close()
	tips, err := w.private.repo.Missing(ctx, agentRefs{root}.sideTips())
	if err != nil || len(tips) == 0 {
		return err
	}
	seen, err := w.view.Filter(ctx, w.record.Held)
	if err != nil {
		return err
	}
	repo, remove, err := w.agentObjects(root)
	defer remove()
	if err != nil {
		return err
	}
	for _, tip := range tips {
		commit, err := repo.Run(ctx, "rev-parse", "--verify", tip+"^{commit}")
		if err == nil {
			_, err = repo.Run(ctx, "rev-list", "--quiet", "--objects", commit, "^"+seen)
		}
		if git.ExitCode(err) > 0 {
			continue // The agent itself has damaged this commit, so it cannot be saved.
		}
		if err == nil {
			err = w.keepSideCommit(ctx, repo, commit, seen, save)
		}
		if err != nil {
			return fmt.Errorf("keep the agent's commit %.12s: %w", tip, err)
		}
	}
	return nil
}

func (w *Workspace) keepSideCommit(ctx context.Context, from git.Repo, commit, seen string, save Save) error {
	base := w.private.path(agentObjectsDir + "/side")
	id, err := from.Feed(ctx, strings.NewReader(commit+"\n^"+seen+"\n"), "pack-objects", "--quiet", "--revs", "--local", base)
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
