package workspace

import (
	"strings"
	"testing"
)

func TestASnapshotHasTheAgentsMessages(t *testing.T) {
	for _, hidden := range [][]string{nil, {"t"}} {
		r := newRig(t, files{"a": "1\n", "t": "secret"}, hidden...)
		message := func(s Snapshot) string {
			return strings.TrimSpace(r.project.Git("log", "-1", "--format=%B", s.Commit))
		}
		r.sync()
		r.agent("echo 2 >a")
		equal(t, "with no commit", message(r.snapshot()), "Step 2")
		r.agent("git commit -qam 'Add weeks' -m 'They start on Monday.'; git commit -q --allow-empty -m 'Mend a typo'")
		equal(t, "committed later in the step", message(r.snapshot()), "Add weeks\n\nThey start on Monday.\n\nMend a typo")

		s := r.iterate(`echo 3 >a; { printf 'Red \033[31m\r\377'; seq -s ' ' 100000; } >.git/message; git commit -qaF .git/message`)
		if got := message(s); !strings.HasPrefix(got, "Red [31m") || len([]rune(got)) != maxSubject {
			t.Fatalf("a hostile message became %.300q", got)
		}
	}
}

func TestWhatTheAgentCommittedStands(t *testing.T) {
	for name, tc := range map[string]struct{ script, changed string }{
		"untracked":             {"git rm -rq --cached dist; git commit -qm x", "D\tdist/app"},
		"untracked and rebuilt": {"git rm -rq --cached dist; git commit -qm x; echo 2 >dist/app", "M\tdist/app"},
		"untracked and ignored": {
			"git rm -rq --cached dist; git commit -qm x; echo dist >>.gitignore; echo 2 >dist/app", "M\t.gitignore\nD\tdist/app",
		},
		"removed and restored": {"git rm -rq dist; git commit -qm x; git checkout HEAD~ -- dist", ""},
		"forced":               {"echo 1 | tee schema.json other.json; git add -f schema.json; git commit -qm x", "A\tschema.json"},
		"a copied file":        {"git add -f .env; git commit -qm x", ""},
		"a new repository":     {"git checkout -q --orphan new; git rm -rq --cached dist; git commit -qm x", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, files{"dist/app": "1\n", ".gitignore": "*.json\n.env\n", "t": "secret"}, "t")
			r.project.Write(files{".env": "KEY=1\n"})
			r.target.Copy = []string{".env"}
			s := r.iterate(tc.script)
			equal(t, "committed", r.project.Git("diff", "--name-status", "--no-renames", "HEAD", s.Commit), tc.changed)
			equal(t, "after an idle build", r.iterate("true").Commit, s.Commit)
		})
	}
}

func TestASnapshotIsNeverTheAgentsOwnCommit(t *testing.T) {
	r := newRig(t, files{"a": "1"})
	r.sync()
	r.agent("printf 2 >a; git commit -qam Change")
	first := r.snapshot()
	// This makes the agent's commit again, at the very second of the snapshot.
	when := r.project.Git("log", "-1", "--format=%ad", "--date=raw", first.Commit)
	own := r.agent("GIT_COMMITTER_DATE='" + when + "' git commit -q --amend --no-edit --date='" + when + "'; git rev-parse HEAD")
	if strings.TrimSpace(own) == first.Commit {
		t.Error("the agent's commit would pass for one of the project's")
	}
}
