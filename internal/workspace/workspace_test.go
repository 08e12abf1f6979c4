package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestIterations(t *testing.T) {
	r := newRig(t, files{"a": "1\n", "old/b": "2\n", "tests/t": "secret\n", "tests/keep": "k\n"}, "tests/", "!tests/keep")
	r.sync()
	equal(t, "the workspace", onDisk(t, r.ws.Dir()), files{"a": "1\n", "old/b": "2\n", "tests/keep": "k\n"})

	first := r.iterate("echo 3 >a; rm -r old; mkdir new; echo 4 >new/c; git add -A; git commit -qm mine")
	want := files{"a": "3\n", "new/c": "4\n", "tests/t": "secret\n", "tests/keep": "k\n"}
	equal(t, "the snapshot", r.committed(first.Commit), want)
	equal(t, "the tree", onDisk(t, r.tree.Dir()), want)
	equal(t, "its parent", r.project.Git("rev-parse", first.Commit+"^"), r.target.Root)
	equal(t, "its ref", r.project.Git("rev-parse", "refs/rondo/test/3"), first.Commit)

	second := r.iterate("echo 5 >a")
	equal(t, "the agent's log", r.agent("git log --format=%s"), "Step 6\nmine\nStart\nStart")
	equal(t, "an idle build", r.iterate("touch a; git commit -q --allow-empty -m nothing"), second)
	r.agent("git fsck --strict")
	r.project.Git("fsck", "--strict")
	equal(t, "the user's status", r.project.Git("status", "--porcelain"), "")
}

func TestASnapshotDoesNotDependOnEarlierOnes(t *testing.T) {
	r := newRig(t, files{"a": "1\n", "dist/app": "old\n"})
	r.sync()
	r.agent("echo key >.env; echo 2 >new; rm -r dist a; mkdir a; echo 3 >a/b")
	r.snapshot()
	r.agent("printf '.env\\ndist\\n' >.gitignore; mkdir dist; echo new >dist/app")
	want := files{".gitignore": ".env\ndist\n", "a/b": "3\n", "new": "2\n", "dist/app": "new\n"}
	equal(t, "the snapshot", r.committed(r.snapshot().Commit), want)
}

func TestHiddenFilesAreNowhere(t *testing.T) {
	r := newRig(t, files{"a": "1\n", "tests/t": "old secret\n"}, "tests/")
	r.target.Root = r.project.Commit("Test the secret", files{"tests/t": "new secret\n"})
	r.target.Commit = r.project.Commit("Mend a test", files{"tests/t": "mended secret\n", "a": "2\n"})
	r.project.Git("gc", "-q")
	r.iterate("echo 3 >a")
	all := r.agent("git cat-file --batch-all-objects --batch; git remote -v; grep -r '' .git -I")
	if strings.Contains(all, "secret") || strings.Contains(all, r.project.Dir) {
		t.Fatalf("the agent's repository gives it away:\n%q", all)
	}
	equal(t, "commits", r.agent("git rev-list --count --all"), "5")
}

func TestHidingLaterLeavesNoTrace(t *testing.T) {
	r := newRig(t, files{"a": "1\n", "t": "secret", ".gitignore": "cache\n"})
	r.sync()
	r.agent("cp t cache; echo 2 >a")
	r.target.Hidden = []string{"t"}
	equal(t, "saved", r.committed(r.sync().Commit)["a"], "2\n")
	equal(t, "files", onDisk(t, r.ws.Dir()), files{"a": "1\n", ".gitignore": "cache\n"})
	if all := r.agent("git cat-file --batch-all-objects --batch"); strings.Contains(all, "secret") {
		t.Fatal("the hidden file is in the agent's repository")
	}
}

func TestAFileThatWouldReplaceAHiddenOneIsDropped(t *testing.T) {
	for script, want := range map[string]string{
		"mkdir -p tests/deep; echo x >tests/deep/t": "tests/deep/t",
		"mkdir -p tests/DEEP; echo x >tests/DEEP/T": "tests/DEEP/T",
		"echo x >tests":               "tests",
		"ln -s /tmp tests":            "tests",
		"mkdir key; echo x >key/open": "key/open",
	} {
		t.Run(script, func(t *testing.T) {
			r := newRig(t, files{"a": "1", "tests/deep/t": "secret", "key": "k"}, "tests/", "key", "!key/open")
			s := r.iterate(script)
			equal(t, "commit", s.Commit, r.target.Root)
			equal(t, "dropped", dropped(s), map[string]reason{want: replacesHiddenFile})
			equal(t, "the workspace", onDisk(t, r.ws.Dir()), files{"a": "1"})
		})
	}
}

func TestFullHistorySurvivesGC(t *testing.T) {
	r := newRig(t, files{"a": "1"})
	r.project.Git("tag", "-a", "-m", "One", "v1")
	r.target = Target{Commit: r.project.Commit("Second", files{"a": "2"})}
	r.target.Root = r.target.Commit
	r.iterate("echo 3 >a")
	r.project.Git("gc", "-q", "--prune=now")
	equal(t, "log", r.agent("git fsck; git log --format=%s"), "Step 2\nSecond\nStart")
	r.iterate("echo 4 >a")
	equal(t, "names", r.check("git describe --abbrev=0; git diff --name-only main"), "v1\na")
}

func TestFilteredHistorySurvivesGC(t *testing.T) {
	r := newRig(t, files{"a": "1", "d/b": "2", "d/t": "secret"}, "t")
	r.iterate("echo 3 >a")
	r.project.Git("gc", "-q", "--prune=now")
	r.iterate("echo 4 >a")
	equal(t, "commits", r.agent("git fsck --no-dangling; git rev-list --count HEAD"), "4")
}

func TestUnsavedWorkIsKeptBeforeAReset(t *testing.T) {
	for _, hidden := range [][]string{nil, {"t"}} {
		r := newRig(t, files{"a": "1\n", "t": "secret", ".gitignore": "deps/\n"}, hidden...)
		r.sync()
		r.agent(`git switch -qc side; echo s >side; git add side; git commit -qm side; git switch -q rondo
			echo z >a; git stash -q
			git switch -q --detach; echo d >detached; git add -A; git commit -qm detached
			echo 2 >a; echo u >untracked; mkdir deps; echo x >deps/x`)
		r.crash()
		r.target.Commit = r.project.Commit("Moved on", files{"b": "b\n"})
		unsaved := r.sync()
		want := files{"a": "2\n", "t": "secret", ".gitignore": "deps/\n", "detached": "d\n", "untracked": "u\n"}
		equal(t, "saved", r.committed(unsaved.Commit), want)
		equal(t, "left", r.agent("git status --porcelain; cat a b deps/x; test ! -e detached"), "1\nb\nx")

		r.project.Git("gc", "-q", "--prune=now")
		kept := map[string]bool{}
		for ref := range strings.FieldsSeq(r.project.Git("for-each-ref", "--format=%(refname)", "refs/rondo/test/2-*")) {
			c := r.committed(ref)
			kept[c["a"]+c["side"]+c["detached"]+c["t"]] = true
		}
		equal(t, "commits left aside", kept, map[string]bool{"1\ns\nsecret": true, "z\nsecret": true, "1\nd\nsecret": true})
	}
}

func TestNoResetIfSavingFails(t *testing.T) {
	r := newRig(t, files{"a": "1\n"})
	r.sync()
	r.agent("echo 2 >a")
	r.project.Git("update-ref", "refs/rondo/taken", "HEAD")
	_, err := r.ws.Sync(t.Context(), r.target, Save{Ref: "refs/rondo/taken/below"})
	if err == nil || !strings.Contains(err.Error(), "not reset") {
		t.Fatalf("got %v", err)
	}
	equal(t, "the file", r.agent("cat a"), "2")
	equal(t, "saved on the next try", r.committed(r.sync().Commit), files{"a": "2\n"})
}

func TestSnapshotAfterACrash(t *testing.T) {
	r := newRig(t, files{"a": "1\n", "t": "secret"}, "t")
	none, err := r.ws.Snapshot(t.Context(), r.save())
	must(t, err)
	equal(t, "before any sync", none, Snapshot{})
	must(t, os.Mkdir(r.ws.Dir(), 0o755))
	equal(t, "unsaved in a new folder", r.sync(), Snapshot{})
	r.agent("echo 2 >a")
	sh(t, r.project.Dir, "mkdir -p .git/refs/rondo/test; touch .git/refs/rondo/test/3.lock")
	r.agent("touch ../work.git/index.lock .git/index.lock; printf '\\n{' >>../work.git/records")
	r.crash()
	s := r.snapshot()
	equal(t, "saved", r.committed(s.Commit), files{"a": "2\n", "t": "secret"})
	r.crash()
	equal(t, "saved again", r.snapshot(), s)

	r.agent("echo 3 >a")
	equal(t, "parent of a later one in the same step", r.project.Git("rev-parse", r.snapshot().Commit+"^"), r.target.Root)
}

func TestAnInterruptedResetIsNotSavedAsWork(t *testing.T) {
	r := newRig(t, files{"a": "1\n", "b": "1\n"})
	r.sync()
	r.target.Commit = r.project.Commit("Next", files{"a": "2\n", "b": "2\n"})
	must(t, r.ws.write(record{Target: r.target, Held: r.target.Commit, Moving: true}))
	r.agent("echo 2 >a")
	r.crash()
	s, err := r.ws.Snapshot(t.Context(), r.save())
	must(t, err)
	equal(t, "snapshot", s, Snapshot{})
	equal(t, "unsaved", r.sync(), Snapshot{})
	equal(t, "files", onDisk(t, r.ws.Dir()), files{"a": "2\n", "b": "2\n"})
}

func TestWorkOutlivesItsRecord(t *testing.T) {
	r := newRig(t, files{"a": "1\n"})
	r.sync()
	r.agent("echo 2 >a")
	must(t, os.RemoveAll(filepath.Join(r.home, "work.git")))
	r.crash()
	equal(t, "saved", r.committed(r.sync().Commit), files{"a": "2\n"})
}

func TestAFolderThatIsGoneIsMadeAgain(t *testing.T) {
	r := newRig(t, files{"a": "1\n"})
	for _, script := range []string{"cd ..; rm -r work", "cd ..; rm -r work; ln -s '" + r.project.Dir + "' work"} {
		equal(t, "snapshot", r.iterate(script).Commit, r.target.Root)
		equal(t, "files", onDisk(t, r.ws.Dir()), files{"a": "1\n"})
	}
	equal(t, "the user's branch", r.project.Git("branch", "--show-current"), "main")
}

func TestTreeUndoesEarlierRounds(t *testing.T) {
	content := files{"a": "1\n", "d/b": "2\n", "run": "#!/bin/sh\n", ".gitignore": "deps/\n"}
	r := newRig(t, content, "d/")
	r.checkout()
	r.check(`echo 9 >a; rm -r d; ln -s deps d; chmod -x run; mkdir -p deps junk/deep empty; echo x >deps/b; echo j >junk/deep/j
		chmod 500 junk/deep; echo junk >.gitignore; git init -q nested; mkfifo pipe`)
	r.checkout()
	equal(t, "names", r.check("test -x run; git diff --exit-code; git ls-files | wc -l; ls | xargs"), "4\na d deps run")
	content["deps/b"] = "x\n"
	equal(t, "warm", onDisk(t, r.tree.Dir()), content)

	must(t, r.tree.Checkout(t.Context(), r.target, true))
	delete(content, "deps/b")
	equal(t, "clean", onDisk(t, r.tree.Dir()), content)
}

func TestANewFileInAHiddenFolderIsKept(t *testing.T) {
	r := newRig(t, files{"a": "1\n", "tests/t": "secret"}, "tests/")
	equal(t, "dropped", r.iterate("mkdir tests; echo 1 >tests/mine").Dropped, nil)
	s := r.iterate("echo 2 >>tests/mine")
	equal(t, "the snapshot", r.committed(s.Commit), files{"a": "1\n", "tests/t": "secret", "tests/mine": "1\n2\n"})

	// A file that someone else adds there is hidden, also from a server that has only the history.
	r.project.Git("checkout", "-q", s.Commit)
	r.target.Commit = r.project.Commit("Merge", files{"tests/theirs": "secret"})
	r.crash()
	equal(t, "dropped", dropped(r.iterate("echo x >tests/theirs")), map[string]reason{"tests/theirs": replacesHiddenFile})
	equal(t, "the workspace", onDisk(t, r.ws.Dir()), files{"a": "1\n", "tests/mine": "1\n2\n"})
	if strings.Contains(r.agent("git cat-file --batch-all-objects --batch"), "secret") {
		t.Fatal("a hidden file is in the agent's repository")
	}

	r.target.Hidden = []string{"tests/", "tests/mine"}
	r.sync()
	equal(t, "once the person hides it", onDisk(t, r.ws.Dir()), files{"a": "1\n"})
}

func TestANestedRepositorysFilesAreSavedThoughItsGitIsIgnored(t *testing.T) {
	r := newRig(t, files{".gitignore": ".git\ndeps/\n"})
	s := r.iterate("for d in nested deps/x; do git init -q $d; echo n >$d/n; done")
	equal(t, "the snapshot", r.project.Git("diff", "--name-only", "HEAD", s.Commit), "nested/n")
	r.agent("test -d deps/x/.git")
}

// The first release kept no index of the whole folder, and no time in its records.
func TestWorkLeftByTheFirstReleaseIsSaved(t *testing.T) {
	r := newRig(t, files{"a": "1\n", "b": "1\n", "c": "1\n", "t": "secret"}, "t")
	must(t, os.MkdirAll(r.ws.Dir(), 0o755))
	r.agent(fmt.Sprintf(`echo 2 >a; echo 1 >b; echo n >new
		printf '{"commit":"%[1]s","root":"%[1]s","hidden":["t"],"held":"%[1]s"}' >../work.git/records
		git init -q; git add a; cp .git/index ../work.git/index; cp .git/index ../work.git/seen`, r.target.Root))
	r.crash()
	equal(t, "saved", r.committed(r.snapshot().Commit), files{"a": "2\n", "b": "1\n", "new": "n\n", "t": "secret"})
}
