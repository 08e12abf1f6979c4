package workspace

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/machinetest"
)

func TestOddNamesLinksAndModes(t *testing.T) {
	odd := files{}
	for _, name := range []string{
		"a b/c d", "año/é", "-rf", ":(glob)x", "*", `q"\`, "line\nbreak", "\xff\xfe", "a-b", "a.b", "a/b", " ", "#", "!x",
	} {
		odd[name] = name
	}
	r := newRig(t, odd, "*.hidden")
	r.sync()
	equal(t, "the workspace", onDisk(t, r.ws.Dir()), odd)
	more := files{}
	for name := range odd {
		more[name], more[name+"2"] = "changed", "new"
	}
	gittest.At(t, r.ws.Dir()).Write(more)
	r.snapshot()
	s := r.iterate("chmod +x a.b; ln -s /no/where link; rm -r a; ln -s 'a b' a")
	delete(more, "a/b")
	delete(more, "a/b2")
	more["link"], more["a"] = "/no/where", "a b"
	equal(t, "the snapshot", r.committed(s.Commit), more)
	equal(t, "the tree", onDisk(t, r.tree.Dir()), more)
	r.check("test -x a.b -a ! -x a-b -a -L link")
	r.iterate("chmod -x a.b; rm a; mkdir a; echo back >a/b")
	r.check("test ! -x a.b -a ! -L a -a -f a/b")
	r.project.Git("fsck", "--strict")
}

func TestLineEnds(t *testing.T) {
	project := gittest.New(t, files{
		"unix.txt": "1\n", "dos.txt": "1\r\n", ".gitattributes": "*.sh eol=lf\n*.bin binary\n",
		"a dir/.gitattributes": "# raw\n*.raw -text\n/top -text\n\"x y\" -text\n",
		"run.sh":               "1\n", "x.bin": "1\n", "x.raw": "1\n",
		"a dir/sub/x.raw": "1\n", "a dir/top": "1\n", "a dir/sub/top": "1\n", "a dir/x y": "1\n",
	})
	project.Git("config", "core.autocrlf", "true")
	sh(t, project.Dir, "git ls-files -z | xargs -0 rm; git checkout -q .")
	r := rigOn(t, project)
	r.sync()
	equal(t, "as git checks them out", onDisk(t, r.ws.Dir()), onDisk(t, project.Dir))
	r.crash()
	equal(t, "untouched", r.snapshot().Commit, r.target.Root)

	got := r.committed(r.iterate(`for f in unix.txt dos.txt new.txt; do printf '2\r\n' >>$f; done`).Commit)
	equal(t, "committed", []string{got["unix.txt"], got["dos.txt"], got["new.txt"]}, []string{"1\n2\n", "1\r\n2\r\n", "2\n"})
	equal(t, "the tree", onDisk(t, r.tree.Dir()), onDisk(t, r.ws.Dir()))

	project.Write(files{".gitattributes": "* -text\n"})
	project.Git("commit", "-qm", "Convert nothing", ".gitattributes")
	r.target = Target{Commit: project.Head()}
	r.sync()
	equal(t, "under new rules", onDisk(t, r.ws.Dir())["x.raw"], "1\n")
}

func addSubmodule(to, sub *gittest.Repo, path string) {
	to.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", sub.Dir, path)
	to.Git("-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init", "--recursive")
	to.Commit("Add "+path, nil)
}

func TestASubmoduleChangesWholeOrNotAtAll(t *testing.T) {
	const remove = "git config -f .gitmodules --remove-section submodule.lib; "
	const move = "git config -f .gitmodules submodule.lib.path "
	for name, tc := range map[string]struct {
		script, hidden, changed string
		dropped                 map[string]reason
	}{
		"removed":          {script: remove + "rm -r lib", changed: "M\t.gitmodules\nD\tlib"},
		"moved":            {script: move + "new; mv lib new", changed: "M\t.gitmodules\nD\tlib\nA\tnew"},
		"moved and edited": {move + "new; mv lib new; echo 2 >new/l", "", "M\t.gitmodules\nD\tlib\nA\tnew", patched("new", insideSubmodule)},
		"only its entry":   {script: remove, dropped: patched(gitmodules, submoduleList)},
		"only renamed":     {script: move + "new", dropped: patched(gitmodules, submoduleList)},
		"moved outside":    {script: move + "../new; rm -r lib", dropped: patched(gitmodules, submoduleList)},
		"with hidden file": {script: move + "new; mv lib new", hidden: "lib/answers", dropped: patched(gitmodules, submoduleList)},
		"added": {
			script:  "git config -f .gitmodules submodule.more.path more; mkdir more; echo 1 >more/m",
			dropped: patched(gitmodules, submoduleList),
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			project := gittest.New(t, files{"a": "1\n"})
			addSubmodule(project, gittest.New(t, files{"l": "l\n", "answers": "secret\n"}), "lib")
			r := rigOn(t, project, strings.Fields(tc.hidden)...)
			s := r.iterate(tc.script)
			equal(t, "committed", project.Git("diff", "--name-status", "--no-renames", "HEAD", s.Commit), tc.changed)
			equal(t, "dropped", dropped(s), tc.dropped)
			equal(t, "the files", r.check("cat */l 2>/dev/null || echo l"), "l")
			for _, sentence := range s.Dropped {
				r.agent("git apply --check '" + keptAt(sentence) + "'")
			}
		})
	}
}

func patched(path string, why reason) map[string]reason { return map[string]reason{path: why} }

func TestSubmodules(t *testing.T) {
	lib := gittest.New(t, files{"l": "l\n", "old": "o\n", "answers": "secret\n"})
	addSubmodule(lib, gittest.New(t, files{"n": "n\n"}), "nested")
	project := gittest.New(t, files{"a": "1\n"})
	addSubmodule(project, lib, "vendor/lib")
	project.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",unfetched")
	project.Git("commit", "-qm", "Add a submodule that is not checked out")
	must(t, Remove(lib.Dir))

	r := rigOn(t, project, "answers")
	s := r.iterate("echo 2 >a; test ! -e vendor/lib/answers -a -d unfetched; cd vendor/lib; cat nested/n; echo x >l; echo y >new; rm old")
	equal(t, "dropped", dropped(s), map[string]reason{"vendor/lib": insideSubmodule})
	project.Git("apply", "--check", keptAt(s.Dropped[0]))
	equal(t, "committed", project.Git("diff", "--name-only", "HEAD", s.Commit), "a")
	equal(t, "the workspace", r.agent("cd vendor/lib; ls | xargs; cat l"), "l nested old\nl")
	equal(t, "the tree", r.check("cd vendor/lib; cat l answers nested/n"), "l\nsecret\nn")
	if all := r.agent("git cat-file --batch-all-objects --batch"); strings.Contains(all, "secret") {
		t.Fatal("the hidden file is in the agent's repository")
	}
	equal(t, "after removing it", r.iterate("rm -r vendor unfetched").Commit, s.Commit)
	equal(t, "after replacing it", r.iterate("rm -r vendor; echo file >vendor").Commit, s.Commit)
	r.crash()
	equal(t, "untouched", r.iterate("test -f vendor/lib/nested/n"), Snapshot{Commit: s.Commit, Tree: s.Tree})

	sh(t, project.Dir, "cd vendor/lib; git rm -q old; echo 2 >l; git -c user.name=T -c user.email=t@example.com commit -qam next")
	r.target.Commit = project.Commit("Move the submodule", nil)
	r.iterate("test ! -e vendor/lib/old; grep -q 2 vendor/lib/l")
	project.Git("rm", "-qf", "vendor/lib")
	r.target.Commit = project.Commit("Drop the submodule", nil)
	r.iterate("test ! -e vendor")
	r.check("test ! -e vendor")
}

func TestLFS(t *testing.T) {
	machinetest.Program(t, "git-lfs")
	for _, hidden := range [][]string{nil, {"held.bin"}} {
		project := gittest.New(t, nil)
		project.Git("lfs", "install", "--local", "--skip-repo")
		project.Commit("Start", files{
			".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "one\n", "held.bin": "held\n", "absent.bin": "absent\n",
		})
		sh(t, project.Dir, "rm $(grep -rl absent .git/lfs/objects)")
		config := project.Read(".git/config")
		r := rigOn(t, project, hidden...)
		s := r.iterate(`grep -qx one a.bin; echo two >a.bin; echo new >b.bin
			git config -f .lfsconfig lfs.fetchexclude '*'; git add -A; git commit -qm x`)
		for _, name := range []string{"a.bin", "b.bin", "held.bin"} {
			if got := r.committed(s.Commit)[name]; !strings.Contains(got, "oid sha256:") {
				t.Fatalf("%s is committed as %q", name, got)
			}
		}
		must(t, r.tree.Checkout(t.Context(), r.target, true))
		equal(t, "the tree", r.check("cat a.bin b.bin held.bin; grep -c oid absent.bin"), "two\nnew\nheld\n1")
		equal(t, "the project's store", sh(t, project.Dir, "git show "+s.Commit+":b.bin | git lfs smudge"), "new")
		equal(t, "the project's config", project.Read(".git/config"), config)
	}
}

func TestKindsOfProject(t *testing.T) {
	origin := func(t *testing.T) *gittest.Repo {
		r := gittest.New(t, files{"a": "0\n", "t": "secret"})
		r.Commit("Second", files{"a": "1\n"})
		return r
	}
	for name, open := range map[string]func(*testing.T) *gittest.Repo{
		"shallow": func(t *testing.T) *gittest.Repo { return origin(t).Clone("--depth=1") },
		"bare":    func(t *testing.T) *gittest.Repo { return origin(t).Clone("--bare") },
		"linked worktree": func(t *testing.T) *gittest.Repo {
			dir := filepath.Join(t.TempDir(), `mi "año": 2`)
			origin(t).Git("worktree", "add", "-q", dir, "-b", "topic")
			return gittest.At(t, dir)
		},
		"odd path": func(t *testing.T) *gittest.Repo {
			dir := filepath.Join(t.TempDir(), `mi "año": 2`)
			origin(t).Git("clone", "-q", ".", dir)
			return gittest.At(t, dir)
		},
		"sha256 with no identity": func(t *testing.T) *gittest.Repo {
			r := gittest.At(t, t.TempDir())
			r.Git("init", "-q", "--object-format=sha256")
			r.Write(files{"a": "1\n", "t": "secret"})
			sh(t, r.Dir, "git add -A; git -c user.name=T -c user.email=t@example.com commit -qm Start")
			return r
		},
		"signing and hooks": func(t *testing.T) *gittest.Repo {
			r := origin(t)
			r.Git("config", "commit.gpgSign", "true")
			r.Write(files{".git/hooks/reference-transaction": "#!/bin/sh\nexit 1\n", ".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"})
			return r
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, hidden := range [][]string{nil, {"t"}} {
				r := rigOn(t, open(t), hidden...)
				r.iterate("echo 2 >a; git commit -qam mine; git branch aside; git log")
				s := r.iterate("echo 3 >a; git fsck")
				equal(t, "snapshot", r.committed(s.Commit), files{"a": "3\n", "t": "secret"})
				r.check("git log; git diff --exit-code")
				r.project.Git("fsck", "--strict")
			}
		})
	}
}

func TestPartialClone(t *testing.T) {
	origin := gittest.New(t, files{"a": "1\n", "d/b": "2\n", ".gitattributes": "*.bat eol=crlf\n"})
	origin.Git("config", "uploadpack.allowFilter", "true")
	r := rigOn(t, origin.Clone("--filter=blob:none", "--no-checkout"), "b")
	r.iterate("echo 3 >a")
	equal(t, "the tree", r.check("cat a d/b"), "3\n2")
}

func TestUsersOwnIgnoreRules(t *testing.T) {
	project := gittest.New(t, files{"a": "1\n"})
	project.Write(files{".git/info/exclude": "*.local", ".git/global": "*.swp\n"})
	t.Setenv("GIT_CONFIG_COUNT", "0")
	project.Git("config", "core.excludesFile", filepath.Join(project.Dir, ".git/global"))
	r := rigOn(t, project)
	equal(t, "snapshot", r.iterate("touch x.local x.swp").Commit, r.target.Root)
}

func TestGoStampsTheCommit(t *testing.T) {
	r := newRig(t, files{"go.mod": "module example.com/m\n", "main.go": "package main\n\nfunc main() {}\n"})
	s := r.iterate("echo '// more' >>main.go")
	got := r.check("go build -buildvcs=true -o m . && go version -m m")
	if !strings.Contains(got, "vcs.revision="+s.Commit) || !strings.Contains(got, "vcs.modified=false") {
		t.Fatal(got)
	}
}

func TestViewIsTheSameEverywhere(t *testing.T) {
	r := newRig(t, files{"a": "1\n", "tests/t": "secret"}, "tests/")
	s := r.iterate("echo 2 >a")
	r.project.Git("branch", "work", s.Commit)
	other := r.project.Clone()
	view, err := OpenView(t.Context(), other.Dir, r.target.Root, r.target.Hidden)
	must(t, err)
	seen, err := view.Filter(t.Context(), s.Commit)
	must(t, err)
	equal(t, "the filtered commit", seen, r.agent("git rev-parse HEAD"))

	other.Git("checkout", "-q", seen)
	work := other.Commit("Work", files{"b": "b\n", "tests/t": "mine", ProgressFile: "notes"})
	grafted, err := view.Graft(t.Context(), work, s.Commit, r.save())
	must(t, err)
	equal(t, "the graft", other.Git("diff", "--name-only", grafted.Commit+"^", grafted.Commit), "b")
	equal(t, "its parent", other.Git("rev-parse", grafted.Commit+"^"), s.Commit)
	equal(t, "dropped", dropped(grafted), map[string]reason{"tests/t": replacesHiddenFile})

	if _, err := view.Filter(t.Context(), work); err == nil || !strings.Contains(err.Error(), "does not descend") {
		t.Fatalf("got %v", err)
	}
}
