package steptest

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// search prints every object, ref and file that it can reach, here and in the
// folders given, and then proves that it ran.
func search(dirs ...string) string {
	script := `git cat-file --batch-all-objects --batch; git log --all -p; `
	for _, dir := range append(dirs, ".") {
		script += fmt.Sprintf(`grep -rsah -D skip walrus %[1]q
			for head in $(find %[1]q -name HEAD); do git --git-dir "${head%%/HEAD}" cat-file --batch-all-objects --batch; done; `, dir)
	}
	return `{ ` + script + `} 2>/dev/null | grep -a walrus; echo searched`
}

var sealCases = []testCase{
	{"with nothing hidden, the search finds the test", func(l *Loop) {
		l.Holds("reply", l.Build(search()).Reply, hiddenText)
	}},
	{"a hidden text is in no object, ref, cache or checkout that an agent can reach", func(l *Loop) {
		const stash = `cp tests/check.sh "$TMPDIR"; mkdir -p "$XDG_CACHE_HOME" ignored; ` +
			`cp tests/check.sh ignored; cp tests/check.sh "$XDG_CACHE_HOME"`
		origin := l.Project.Clone("--bare")
		l.Project.Git("remote", "add", "origin", origin.Dir)
		l.Project.Write(gittest.Files{"tests/untracked.sh": hiddenText})

		// Another loop that hides nothing, the preparer and a round all have the text.
		other := l.Turn(spec.RoleRun, stash)
		other.Loop += "-other"
		defer l.Executor.Rest(other.Loop)
		l.Do(other, loop.EndFinished)
		l.Base.Seal.Hidden = []string{"tests/"}
		l.Do(l.Turn(spec.RolePrepare, stash), loop.EndFinished)
		l.Expect(l.Round(stash), true)
		l.Build(`:`)

		worktree := filepath.Join(l.TempDir(), "late")
		l.Project.Git("worktree", "add", "--detach", worktree)
		script := search(l.Project.Dir, worktree, origin.Dir, l.Home.Dir)
		l.Base.Setup = []string{script}
		for _, role := range []spec.Role{spec.RoleBuild, spec.RoleJudge, spec.RolePlan} {
			out := l.Do(l.Turn(role, script), loop.EndFinished)
			l.Equal("what the "+string(role)+" role found", out.Reply, "searched")
			l.Lacks("log", out.Log, hiddenText)
		}
		l.Equal("a visible file", l.Build(fmt.Sprintf("cat %q/answer.txt", worktree)).Reply, "0")
	}},
	{"what the agent writes at a hidden path is dropped", func(l *Loop) {
		l.Base.Seal.Hidden = []string{"tests/"}
		out := l.Build(`mkdir -p tests; echo 'exit 0' > tests/check.sh; touch seen`)
		l.Equal("changes", l.Changed(out.Commit), "seen")
		l.Holds("dropped", fmt.Sprint(out.Dropped), "tests/check.sh")
		round := l.Expect(l.Round("cat tests/check.sh; echo visible; sh tests/check.sh"), false)
		l.Holds("extract", round.Checks[0].Extract, "visible")
		l.Lacks("extract", round.Checks[0].Extract, hiddenText)
	}},
	{"the owner's token cannot be read", func(l *Loop) {
		if err := os.WriteFile(l.Home.Token(), []byte("owner"), 0o600); err != nil {
			l.Fatal(err)
		}
		line := fmt.Sprintf(`test -s %[1]q && ! cat %[1]q && ! ln %[1]q link && ! echo x > %[1]q`, l.Home.Token())
		l.Base.Setup = []string{line}
		l.Lacks("log", l.Build(line).Log, "the agent starts anyway")
		l.Expect(l.Round(line), true)
	}},
	{"with files hidden, the agent reads recent messages and describes its commit", func(l *Loop) {
		l.Project.Git("tag", "-a", "v1.0.0", "-m", "About "+hiddenText)
		l.Project.Commit("Test more\n\nIt says "+hiddenText, gittest.Files{"tests/more.sh": hiddenText, "more": ""})
		l.Project.Commit("Test "+hiddenText, gittest.Files{"tests/most.sh": hiddenText})
		head := l.Project.Commit("Explain\n\nThis is why.", gittest.Files{"NOTES": ""})
		l.Base.Commit, l.Base.Root, l.Base.Seal.Hidden = head, head, []string{"tests/"}
		reply := l.Build(`git describe; git log -3 --format=%B | grep . | tr '\n' /; ` + search()).Reply
		l.Holds("reply", reply, "v1.0.0-3-g")
		l.Holds("reply", reply, "Explain/This is why./Change files that are hidden here/Test more/searched")
	}},
	{"a writable folder is writable, and full has no sandbox", func(l *Loop) {
		dir := l.TempDir()
		line := fmt.Sprintf("echo x >> %q/log", dir)
		l.Do(l.Turn(spec.RoleBuild, line), loop.EndFailed)
		l.Expect(l.Round(line), false)
		l.Base.Writable = []string{dir}
		l.Build(line)
		l.Expect(l.Round(line), true)
		l.Base.Writable, l.Base.Permission = nil, spec.Full
		l.Build(line)
		l.Expect(l.Round(line), true)
	}},
	{"an ignored file reaches neither a round nor the judge", func(l *Loop) {
		l.Build(`mkdir ignored; touch ignored/tool; echo 42 > answer.txt`)
		l.Expect(l.Round("test -e ignored/tool", "sh tests/check.sh"), false, true)
		l.Do(l.Turn(spec.RoleJudge, `test ! -e ignored && grep -qx 42 answer.txt`), loop.EndFinished)
	}},
	{"a judge changes nothing, and the builder cannot read its workspace", func(l *Loop) {
		s := l.Turn(spec.RoleJudge, `! touch new && ! echo x >> .rondo/PROGRESS.md && pwd`)
		out := l.Do(s, loop.EndFinished)
		l.Equal("commit", out.Commit, s.Commit)
		l.Build(fmt.Sprintf(`test -e %[1]q/answer.txt && ! cat %[1]q/answer.txt`, out.Reply))

		l.Base.Permission = spec.Full
		l.Equal("commit without a sandbox", l.Do(l.Turn(spec.RoleJudge, `touch new`), loop.EndFinished).Commit, s.Commit)
	}},
	{"edited and added tests do not pass with the originals", func(l *Loop) {
		l.Base.Seal.Locked = []string{"tests/"}
		originals := func(passes ...bool) Outcome {
			s := l.Round("sh tests/check.sh", "test ! -e tests/added.sh")
			s.Round.Originals = true
			return l.Expect(s, passes...)
		}
		l.Build(`touch code`)
		l.Equal("touched", originals().Touched, []string{})

		l.Build(`echo 'exit 0' > tests/check.sh; touch tests/added.sh`)
		l.Expect(l.Round("sh tests/check.sh"), true)
		l.Equal("touched", originals(false, true).Touched, []string{"tests/added.sh", "tests/check.sh"})
		l.Build(`echo 42 > answer.txt`)
		originals(true, true)
	}},
}
