package project

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/machinetest"
)

var base = files{"a": "1\n", "gone": "1\n", "other": "1\n", ".gitignore": "ignored\nnode_modules/\n"}

// work is two iterations on top of what is checked out.
func work(t *testing.T, r *gittest.Repo, way loop.Way) Landing {
	t.Helper()
	first := snapshot(t, r, "HEAD", files{"a": "2\n", "gone": ""})
	return Landing{
		Way: way, Onto: "main", Base: r.Head(), Commit: snapshot(t, r, first, files{"new": "2\n", "ignored": "2\n"}),
		Message: "--feat: work\n\n# Why\n", Body: "The digest", Branch: "rondo/x", Refs: "refs/rondo/1", Scratch: t.TempDir(),
	}
}

func holds(t *testing.T, r *gittest.Repo, ref string, l Landing, parents ...string) {
	t.Helper()
	equal(t, r.Git("log", "-1", "--format=%T %P %B", ref),
		r.Git("rev-parse", l.Commit+"^{tree}")+" "+strings.Join(parents, " ")+" "+l.Message)
}

func TestMergeWhereverTheBaseIs(t *testing.T) {
	for _, where := range []string{"here", "worktree", "nowhere"} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			r, p := start(t, base)
			l, holder := work(t, r, loop.ByMerge), r
			if where != "here" {
				r.Git("switch", "-qc", "side")
			}
			if where == "worktree" {
				holder = gittest.At(t, t.TempDir())
				r.Git("worktree", "add", "-q", holder.Dir, "main")
			}
			r.Git("config", "branch.main.mergeOptions", "--squash")
			holder.Write(files{"other": "mine\n"})
			landed := must(p.Land(t.Context(), l))
			holds(t, r, "main", l, l.Base)
			equal(t, landed, loop.Landing{Way: loop.ByMerge, Branch: "main", Commit: r.Git("rev-parse", "main")})
			equal(t, holder.Git("status", "--porcelain"), " M other")
			equal(t, must(filepath.Glob(filepath.Join(p.GitDir, "rondo-*"))), nil)

			holder.Commit("Later", nil)
			equal(t, must(p.Land(t.Context(), l)), landed)
		})
	}
}

func TestMergeNeverOverwrites(t *testing.T) {
	for _, name := range []string{"a", "gone", "new", "ignored", "new/inside", "staged"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, p := start(t, base)
			l := work(t, r, loop.ByMerge)
			content := "mine\n"
			if name == "staged" {
				r.Write(files{"a": content})
				r.Git("add", "a")
				name, content = "a", "2\n"
			}
			r.Write(files{name: content})
			before := userState(r)
			refused(t, errOf(p.Land(t.Context(), l)), strings.TrimSuffix(name, "/inside"))
			equal(t, userState(r)[1:], before[1:])
			equal(t, r.Read(name), content)
		})
	}
}

// This is also the state that a merge leaves when it is killed half way.
func TestFilesThatEqualWhatLandsAreNoObstacle(t *testing.T) {
	r, p := start(t, base)
	l := work(t, r, loop.ByMerge)
	r.Write(files{"a": "2\n", "new": "2\n", "ignored": "2\n", ".git/index.lock": ""})
	check(os.Remove(filepath.Join(r.Dir, "gone")))
	refused(t, errOf(p.Land(t.Context(), l)), "index.lock")
	check(os.Remove(filepath.Join(p.GitDir, "index.lock")))
	must(p.Land(t.Context(), l))
	holds(t, r, "main", l, l.Base)
	equal(t, r.Git("status", "--porcelain"), "")
}

func TestMovedBaseIsCombinedFirst(t *testing.T) {
	ctx := t.Context()
	r, p := start(t, base)
	l := work(t, r, loop.ByMerge)
	// The base moves at the worst time: while the commit is being made.
	r.Write(files{".git/hooks/pre-commit": "#!/bin/sh\nrm $0\nenv -i git -C " + r.Dir + " commit -q --allow-empty -m Race\n"})
	for range 2 {
		if _, err := p.Land(ctx, l); !errors.Is(err, ErrBaseMoved) {
			t.Fatalf("got %v", err)
		}
	}
	r.Commit("Theirs", files{"other": "2\n"})
	tip := must(p.Ready(ctx, l))
	l.Commit = must(p.Combine(ctx, Combination{Commit: l.Commit, OldBase: l.Base, Base: tip})).Commit
	l.Base, l.NoSquash = tip, true
	must(p.Land(ctx, l))
	holds(t, r, "main", l, tip, l.Commit)
}

func TestMergeWaitsForARebase(t *testing.T) {
	r, p := start(t, base)
	r.Commit("Second", nil)
	l := work(t, r, loop.ByMerge)
	r.Git("-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD~")
	refused(t, errOf(p.Land(t.Context(), l)), "rebase")
}

func TestHooksAndIdentity(t *testing.T) {
	ctx := t.Context()
	r, p := start(t, base)
	r.Commit("Hooks", files{
		"hooks/pre-commit": "#!/bin/sh\n. node_modules/lint\n",
		"hooks/commit-msg": "#!/bin/sh\necho \"Ticket: $TICKET\" >> $1\n",
	})
	l := work(t, r, loop.ByMerge)
	l.Commit = snapshot(t, r, l.Commit, files{"hooks/pre-commit": "#!/bin/sh\nexit 0\n"})
	r.Git("config", "core.hooksPath", "hooks")
	r.Write(files{".git/work": "[user]\nname = At Work\n"})
	r.Git("config", "includeIf.gitdir:"+r.Dir+"/.path", "work")
	p.Env = append(os.Environ(), "TICKET=7")

	r.Write(files{"node_modules/lint": "echo saw $(cat a) in $(git diff --cached --name-only | head -1); exit 1"})
	before := userState(r)
	refused(t, errOf(p.Land(ctx, l)), "saw 2 in a")
	r.Write(files{"node_modules/lint": "echo 3 > a; git add a"})
	refused(t, errOf(p.Land(ctx, l)), "a hook changed a")
	equal(t, userState(r), before)
	r.Write(files{"node_modules/lint": "true"})
	must(p.Land(ctx, l))
	equal(t, r.Git("log", "-1", "--format=%an %cn %b"), "At Work At Work # Why\nTicket: 7\n")
	equal(t, r.Read("node_modules/lint"), "true")
}

func TestSigning(t *testing.T) {
	machinetest.Program(t, "ssh-keygen")
	r, p := start(t, base)
	l, key := work(t, r, loop.ByBranch), filepath.Join(t.TempDir(), "key")
	check(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
	r.Git("config", "gpg.format", "ssh")
	r.Git("config", "user.signingKey", key)
	r.Git("config", "commit.gpgSign", "true")
	p.Env = append(os.Environ(), "SSH_AUTH_SOCK=")
	must(p.Land(t.Context(), l))
	if commit := r.Git("cat-file", "commit", "rondo/x"); !strings.Contains(commit, "BEGIN SSH SIGNATURE") {
		t.Errorf("not signed:\n%s", commit)
	}
}

func TestBranchFromADetachedHead(t *testing.T) {
	r, p := start(t, base)
	l := work(t, r, loop.ByMerge)
	l.Onto = l.Base
	refused(t, errOf(p.Land(t.Context(), l)), "none to land on")
	l.Way = loop.ByBranch
	before := userState(r)
	equal(t, must(p.Land(t.Context(), l)), must(p.Land(t.Context(), l)))
	holds(t, r, "rondo/x", l, l.Base)
	equal(t, userState(r), before)
}

func TestPush(t *testing.T) {
	ctx := t.Context()
	first, alone := start(t, base)
	refused(t, errOf(alone.Ready(ctx, Landing{Onto: "main", Way: loop.ByPush})), "no remote")
	remote := first.Clone("--bare")
	r := remote.Clone()
	p, l, before := must(Find(ctx, r.Dir)), work(t, r, loop.ByPush), userState(r)

	remote.Write(files{"hooks/pre-receive": "#!/bin/sh\nrm $0\necho protected\nexit 1\n"})
	refused(t, errOf(p.Land(ctx, l)), "protected")
	theirs := first.Commit("Theirs", files{"other": "2\n"})
	r.Write(files{".git/hooks/pre-push": "#!/bin/sh\nrm $0\nenv -i git -C " + first.Dir + " push -q " + remote.Dir + " main\n"})
	if _, err := p.Land(ctx, l); !errors.Is(err, ErrBaseMoved) {
		t.Fatalf("got %v", err)
	}
	equal(t, must(p.Ready(ctx, l)), theirs)
	l.Commit, l.Base = must(p.Combine(ctx, Combination{Commit: l.Commit, OldBase: l.Base, Base: theirs})).Commit, theirs
	equal(t, must(p.Land(ctx, l)), must(p.Land(ctx, l)))
	holds(t, r, remote.Head(), l, theirs)
	equal(t, userState(r), before)
}

const ghStandIn = `#!/bin/sh
cd "$(dirname "$0")"
case $2 in
list) cat url 2>/dev/null || true ;;
create) test -e signed-in || { echo "gh auth login" >&2; exit 4; }
	{ printf '%s\n' "$@"; cat; } >> calls; echo https://example.com/pull/1 | tee url ;;
esac
`

func TestPullRequest(t *testing.T) {
	ctx := t.Context()
	remote := gittest.New(t, base).Clone("--bare")
	r, bin := remote.Clone(), gittest.At(t, t.TempDir())
	p, l := must(Find(ctx, r.Dir)), work(t, r, loop.ByPR)
	bin.Write(files{"gh": ghStandIn})
	p.Env = append(os.Environ(), "PATH="+bin.Dir+":"+os.Getenv("PATH"))

	r.Git("push", "-q", "origin", snapshot(t, r, "HEAD", files{"x": "a colleague's"})+":refs/heads/rondo/x")
	refused(t, errOf(p.Land(ctx, l)), "other work")
	remote.Git("branch", "-D", "rondo/x")
	refused(t, errOf(p.Land(ctx, l)), "gh auth login")
	bin.Write(files{"signed-in": ""})
	l.Message += "More\n"
	for range 2 {
		equal(t, must(p.Land(ctx, l)).URL, "https://example.com/pull/1")
	}
	equal(t, bin.Read("calls"), "pr\ncreate\n--head=rondo/x\n--title=--feat: work\n--body-file=-\n--base=main\nThe digest")
	holds(t, r, remote.Git("rev-parse", "rondo/x"), l, l.Base)
	equal(t, remote.Head(), l.Base)
}
