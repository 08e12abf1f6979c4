package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAgentsRepositoryIsMended(t *testing.T) {
	const trap = `printf '#!/bin/sh\ntouch "%s/ran"\n' "$OUT" >"$OUT/../trap"; chmod +x "$OUT/../trap"; `
	for name, script := range map[string]string{
		"deleted":        "rm -rf .git",
		"a file":         `rm -rf .git; echo "gitdir: $PROJECT/.git" >.git`,
		"a link":         `rm -rf .git; ln -s "$OUT" .git`,
		"a link inside":  `rm -rf .git; ln -s d .git`,
		"linked folders": `rm -rf .git/{refs,info,objects}; for d in refs info objects; do ln -s "$OUT" .git/$d; done`,
		"linked files":   `for f in HEAD index config; do ln -sf "$OUT/mine" .git/$f; done`,
		"hard links":     `for f in HEAD index config refs/heads/rondo; do ln -f "$OUT/mine" .git/$f; done`,
		"pipes":          `for f in HEAD index packed-refs config; do rm -f .git/$f; mkfifo .git/$f; done`,
		"hooks and config": trap + `mkdir .git/hooks
			for h in pre-commit post-index-change reference-transaction; do cp "$OUT/../trap" .git/hooks/$h; done
			git config core.fsmonitor "$OUT/../trap"; git config filter.x.clean "$OUT/../trap"; echo '* filter=x' >.git/info/attributes`,
		"locks":      "touch .git/{index,HEAD,config,refs/heads/rondo}.lock",
		"a rebase":   "git commit -qam one; git rebase -q --exec false HEAD~ 2>/dev/null || test -d .git/rebase-merge",
		"gc":         "git commit -qam one; git gc -q --prune=now",
		"no objects": "rm -rf .git/objects/*",
		"damaged": `for f in $(find .git/objects -name '*.pack'); do chmod +w $f
			printf XXXXXXXX | dd of=$f bs=1 seek=20 conv=notrunc 2>/dev/null; done`,
		"closed":    "chmod 0 .git/objects/* .git/refs/heads .git/HEAD .git/objects .git",
		"told lies": "git update-index --assume-unchanged a; echo '*' >.git/info/exclude",
	} {
		for _, hidden := range [][]string{nil, {"t"}} {
			t.Run(fmt.Sprint(name, hidden), func(t *testing.T) {
				t.Parallel()
				r := newRig(t, files{"a": "1\n", "d/b": "b\n", "t": "secret"}, hidden...)
				out := filepath.Join(t.TempDir(), "out")
				sh(t, "", fmt.Sprintf("mkdir '%s'; echo mine >'%[1]s/mine'", out))
				s := r.iterate(fmt.Sprintf("OUT='%s' PROJECT='%s'; echo 2 >a; echo n >new; %s", out, r.project.Dir, script))
				equal(t, "snapshot", r.committed(s.Commit), files{"a": "2\n", "new": "n\n", "d/b": "b\n", "t": "secret"})
				log := r.agent(`git fsck --no-dangling; git rev-list --count HEAD; test ! -e .git/rebase-merge
					git commit -q --allow-empty -m works; ls d`)
				// With files hidden, one more commit holds the files.
				equal(t, "log", log, fmt.Sprint(2+len(hidden), "\nb"))
				equal(t, "outside", onDisk(t, out), files{"mine": "mine\n"})
				equal(t, "the user's checkout", r.project.Git("status", "--porcelain")+r.project.Head(), r.target.Root)
			})
		}
	}
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	r := newRig(t, files{"d/a": "1\n", "d/gone": "g\n", "e/gone": "g\n", "f": "f\n", "keep/gone": "k\n", ".gitignore": "env/\n"})
	r.project.Write(files{"env/.env": "KEY=1\n"})
	r.target.Copy = []string{"env/.env"}
	out := t.TempDir()
	sh(t, out, "for f in a gone .env PROGRESS.md f; do echo mine >$f; done")
	before := onDisk(t, out)
	r.sync()
	r.checkout()
	plant := fmt.Sprintf("rm -rf d e f env; for d in d env .rondo; do ln -s '%s' $d; done; ln -s keep e; ln '%[1]s/f' f", out)
	r.agent(plant)
	r.check(plant)

	r.project.Git("rm", "-q", "d/gone", "e/gone")
	r.target.Commit = r.project.Commit("Next", files{"d/a": "2\n", "f": "2\n"})
	r.sync()
	r.checkout()
	want := files{"d/a": "2\n", "f": "2\n", "keep/gone": "k\n", ".gitignore": "env/\n", "env/.env": "KEY=1\n"}
	equal(t, "the workspace", onDisk(t, r.ws.Dir()), want)
	equal(t, "the tree", onDisk(t, r.tree.Dir()), want)

	r.agent(fmt.Sprintf("ln -s '%s' .rondo", out))
	if text, _, err := r.ws.ReadNotes(ProgressFile, 100); err == nil {
		t.Fatalf("read %q from outside", text)
	}
	must(t, r.ws.WriteNotes(ProgressFile, "notes"))
	equal(t, "outside", onDisk(t, out), before)
}

func TestWhatGitCannotHoldIsNamed(t *testing.T) {
	r := newRig(t, files{"a": "1\n", "b": "2\n", "grows": "g\n"})
	s := r.iterate(fmt.Sprintf(`mkfifo pipe .gitignore .gitattributes $'odd\e[2J'; rm b; mkfifo b
		git init -q nested; echo n >nested/n; mkdir .GIT; echo x >.GIT/x; ln -s a .gitmodules
		truncate -s %d huge grows
		mkdir closed; echo c >closed/c; echo 3 >a; chmod 0 closed/c closed a .`, MaxFileSize+1))
	equal(t, "snapshot", r.committed(s.Commit), files{"a": "3\n", "grows": "g\n", "nested/n": "n\n", "closed/c": "c\n"})
	equal(t, "dropped", dropped(s), map[string]reason{
		".GIT/x": badName, ".gitattributes": specialFile, ".gitignore": specialFile, ".gitmodules": badName,
		"b": specialFile, "grows": hugeFile, "huge": hugeFile, "nested/.git": nestedRepository,
		`"odd\x1b[2J"`: specialFile, "pipe": specialFile,
	})
	kept := sh(t, r.leftOut(), "cat .GIT/x; test -f nested/.git/HEAD; find . -size +100M | sort | xargs")
	equal(t, "the copies", kept, "x\n./grows ./huge")
	equal(t, "what stays", r.agent("ls -A | LC_ALL=C sort | xargs; cat grows"), ".git a closed grows huge nested\ng")
	r.project.Git("fsck", "--strict")
}

func TestAPathTooLongIsDropped(t *testing.T) {
	r := newRig(t, files{"a": "1\n"})
	s := r.iterate("echo 2 >a; for i in $(seq 20); do mkdir " + strings.Repeat("x", 250) + "; cd x*; done; echo deep >f")
	equal(t, "snapshot", r.committed(s.Commit), files{"a": "2\n"})
	if len(s.Dropped) != 1 || !strings.Contains(s.Dropped[0], string(badName)) || len(s.Dropped[0]) > 1500 {
		t.Fatalf("dropped %q", s.Dropped)
	}
}

func TestDroppedIsBounded(t *testing.T) {
	s := newRig(t, files{"a": "1"}).iterate("mkfifo {10..89}")
	equal(t, "the last line", s.Dropped[maxDropped:], []string{"60 and 29 more paths were not committed either."})
}

func TestAgentsAttributesConvertNothing(t *testing.T) {
	const test = "#!/bin/sh\nset -e\necho $Id$\n"
	r := newRig(t, files{"a": "1\n", "tests/run": test}, "tests/")
	ran := filepath.Join(t.TempDir(), "ran")
	r.project.Git("config", "filter.users.clean", "touch "+ran)
	r.project.Git("config", "filter.users.smudge", "touch "+ran)
	r.crash()
	r.iterate("echo '* text eol=crlf ident filter=users working-tree-encoding=UTF-16' >.gitattributes; echo 2 >a")
	must(t, r.tree.Checkout(t.Context(), r.target, true))
	got := onDisk(t, r.tree.Dir())
	equal(t, "the files", got["tests/run"]+got["a"], test+"2\n")
	if _, err := os.Stat(ran); err == nil {
		t.Fatal("a filter ran")
	}
}

func TestIgnoringChangesNoTrackedFile(t *testing.T) {
	r := newRig(t, files{"a": "1\n", "d/b": "1\n"})
	r.iterate("echo '*' >.gitignore; echo 2 >a; echo 2 >d/b; echo x >d/helper")
	equal(t, "the tree", onDisk(t, r.tree.Dir()), files{"a": "2\n", "d/b": "2\n"})
	equal(t, "the ignored file", r.agent("cat d/helper"), "x")
}

func TestNotesAndCopiesAreNeverCommitted(t *testing.T) {
	r := newRig(t, files{"a": "1\n", ".gitignore": ".env\nconf/\n"}, "conf/answers")
	r.project.Write(files{".env": "KEY=1\n", "conf/x": "x\n", "conf/answers": "42\n", "a": "dirty\n"})
	sh(t, r.project.Dir, "mv .env .git/env; ln -s .git/env .env; ln -s x conf/z")
	r.target.Copy = []string{"./.env", "conf/", "a"}
	r.sync()
	must(t, r.ws.WriteNotes(ProgressFile, "so far"))
	s := r.iterate(`printf '!*\n' >.gitignore; test ! -e conf/answers; grep -q KEY .env; echo mine >.env; echo y >conf/y
		printf ', café' >>.rondo/PROGRESS.md; echo m >.rondo/MEMORY.md; mkdir .rondo/loops; echo l >.rondo/loops/l.md
		git add -A; git commit -qm all; git rm -rq --cached .; git reset -q HEAD~
		echo '# all' >.gitignore`)
	equal(t, "snapshot", r.committed(s.Commit), files{"a": "1\n", ".gitignore": "# all\n", ".rondo/loops/l.md": "l\n"})
	equal(t, "the round's copies", r.check("cat .env conf/* a; readlink conf/z"), "KEY=1\n42\nx\nx\n1\nx")

	notes := func(name string, limit int) string {
		text, cut, err := r.ws.ReadNotes(name, limit)
		return fmt.Sprint(text, "|", cut, "|", err)
	}
	equal(t, "notes", notes(ProgressFile, 100), "so far, café|false|<nil>")
	equal(t, "notes cut inside a letter", notes(ProgressFile, 12), "so far, caf|true|<nil>")
	must(t, r.ws.WriteNotes("", ""))
	equal(t, "memory that is off", notes(MemoryFile, 100), "|false|<nil>")
	r.agent("mkfifo .rondo/MEMORY.md")
	equal(t, "a pipe", notes(MemoryFile, 100), "|false|.rondo/MEMORY.md is not a regular file")

	r.target.Copy = nil
	r.sync()
	equal(t, "copies no longer wanted", r.snapshot().Commit, s.Commit)
}

func TestBadTargetsAreRefused(t *testing.T) {
	r := newRig(t, files{"a": "1\n"})
	head := r.project.Head()
	unsafe := sh(t, r.project.Dir, `hook=$(git ls-tree HEAD | git mktree)
		git commit-tree -m x $(printf '040000 tree %s\t.Git\n' $hook | git mktree)`)
	for want, target := range map[string]Target{
		"not the full ID":       {Commit: "main"},
		"not in the repository": {Commit: strings.Repeat("1", 40)},
		".Git/a":                {Commit: unsafe},
		"inside the project":    {Commit: head, Copy: []string{"../secret"}},
		"copy .env from":        {Commit: head, Copy: []string{".env"}},
	} {
		if _, err := r.ws.Sync(t.Context(), target, r.save()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
		r.iterate("true")
	}
	if _, err := r.ws.Snapshot(t.Context(), Save{Ref: "refs/heads/main"}); err == nil {
		t.Error("a snapshot moved the user's branch")
	}
}

func TestRemove(t *testing.T) {
	r := newRig(t, files{"a": "1\n"})
	r.sync()
	r.agent(fmt.Sprintf("mkdir -p m/x; touch m/x/f; ln -s '%s' m/x/project; chmod 500 m/x; chmod 0 m", r.project.Dir))
	r.close()
	must(t, Remove(r.home))
	if _, err := os.Lstat(r.home); err == nil {
		t.Fatal("the folder is left")
	}
	equal(t, "the project", r.project.Read("a"), "1\n")

	blocked := filepath.Join(r.project.Dir, "a", "trees")
	if err := Remove(blocked); err == nil || !strings.Contains(err.Error(), blocked) {
		t.Fatalf("got %v", err)
	}
}

func TestAFolderThatBecomesALinkToItself(t *testing.T) {
	r := newRig(t, files{"d/a": "1\n", "e/a": "1\n"})
	r.checkout()
	r.check("rm -r e; ln -s e e")
	s := r.iterate("rm -r d; ln -s d d")
	equal(t, "the snapshot", r.committed(s.Commit), files{"d": "d", "e/a": "1\n"})
	equal(t, "the tree", onDisk(t, r.tree.Dir()), files{"d": "d", "e/a": "1\n"})
}
