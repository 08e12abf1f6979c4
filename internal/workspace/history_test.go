package workspace

import (
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git"
)

func TestALongHistoryIsCutAndStillDescribed(t *testing.T) {
	r := newRig(t, files{"a": "1\n", "tests/t": "secret"}, "tests/")
	r.project.Git("tag", "-a", "v1", "-m", "secret")
	drafts := make([]git.Draft, 2*maxRecent)
	for i := range drafts {
		drafts[i] = git.Draft{Author: "A <a@example.com> 1700000000 +0000", Committer: "A <a@example.com> 1700000000 +0000", Message: "More\n"}
	}
	made, err := git.Repo{GitDir: r.project.Dir + "/.git"}.WriteCommits(t.Context(), r.target.Root, drafts...)
	must(t, err)
	r.target.Root = made[len(made)-1].ID
	r.target.Commit = r.target.Root
	r.project.Git("tag", "light", r.target.Root+"~2")
	r.project.Git("tag", "later", r.project.Commit("Not in this loop", files{"b": ""}))
	r.iterate("echo 2 >a")
	equal(t, "the tags", r.agent("git fsck --strict; git tag"), "light\nv1")
	equal(t, "described", r.agent("git describe | cut -d- -f1,2; git describe --tags | cut -d- -f1,2"), "v1-101\nlight-3")
	if strings.Contains(r.agent("git cat-file --batch-all-objects --batch"), "secret") {
		t.Error("a tag's message is in the agent's repository")
	}
}
