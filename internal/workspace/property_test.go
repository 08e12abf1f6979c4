package workspace

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/git/gittest"
)

var seeds = flag.Int("seeds", 3, "how many seeded histories of file operations to try")

// scramble does a few random things to the files in dir. Many fail, as an
// agent's commands do. Its links lead nowhere or down, so it stays inside.
func scramble(random *rand.Rand, dir string) (log []string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	somewhere := func() string {
		p := dir
		for range 1 + random.IntN(3) {
			p = filepath.Join(p, pick("a", "b", "a.b", "out"))
		}
		return p
	}
	for range random.IntN(6) {
		p, q := somewhere(), somewhere()
		_ = os.MkdirAll(filepath.Dir(p), 0o755)
		op := pick("write", "write", "write", "backdate", "remove", "rename", "rename", "chmod", "link", "mkdir", "ignore", "unignore")
		content := []byte(strconv.Itoa(random.IntN(10)))
		var err error
		switch op {
		case "write":
			err = os.WriteFile(p, content, 0o644)
		case "backdate":
			var info os.FileInfo
			if info, err = os.Stat(p); err == nil {
				_ = os.WriteFile(p, content, 0o644)
				err = os.Chtimes(p, info.ModTime(), info.ModTime())
			}
		case "remove":
			err = os.RemoveAll(p)
		case "rename":
			err = os.Rename(q, p)
		case "chmod":
			err = os.Chmod(p, 0o755)
		case "link":
			_ = os.RemoveAll(p)
			err = os.Symlink(pick("a", "b", "nowhere"), p)
		case "mkdir":
			_ = os.Remove(p)
			err = os.Mkdir(p, 0o755)
		case "ignore":
			q = pick("out", "out/", "*.b", "*\n!a\n!.gitignore", "!out", ".gitignore\nb")
			err = os.WriteFile(filepath.Join(filepath.Dir(p), ".gitignore"), []byte(q), 0o644)
		case "unignore":
			err = os.Remove(filepath.Join(filepath.Dir(p), ".gitignore"))
		}
		if err == nil {
			log = append(log, strings.ReplaceAll(fmt.Sprintf("%s %s (%q)", op, p, q), dir, "."))
		}
	}
	return log
}

// addAll returns the tree that plain git makes of dir, starting from a commit.
func addAll(t *testing.T, project *gittest.Repo, commit, dir string) string {
	repo := git.Repo{GitDir: filepath.Join(project.Dir, ".git"), WorkTree: dir, Index: filepath.Join(project.Dir, ".git", "oracle")}
	_ = os.Remove(repo.Index)
	var tree string
	for _, args := range [][]string{{"read-tree", commit}, {"add", "-A"}, {"write-tree"}} {
		var err error
		tree, err = repo.Run(t.Context(), args...)
		must(t, err)
	}
	return tree
}

func TestSnapshotsAgreeWithGitAdd(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			r := newRig(t, many(watchFrom))
			r.sync()
			r.checkout()
			history := []Snapshot{r.snapshot()}
			for range 40 {
				t.Log("build:", scramble(random, r.ws.Dir()))
				want := addAll(t, r.project, r.target.Commit, r.ws.Dir())
				s := r.snapshot()
				equal(t, "the snapshot", s.Tree, want)
				history = append(history, s)

				switch random.IntN(10) {
				case 0:
					r.crash()
				case 1:
					r.close()
					r.open()
				case 2, 3:
					s = history[random.IntN(len(history))]
					r.target.Commit = s.Commit
					t.Log("back to", s.Commit)
				}
				t.Log("round:", scramble(random, r.tree.Dir()))
				r.checkout()
				equal(t, "the tree", addAll(t, r.project, s.Commit, r.tree.Dir()), s.Tree)
				equal(t, "unsaved", r.sync(), Snapshot{})
				equal(t, "the workspace", addAll(t, r.project, s.Commit, r.ws.Dir()), s.Tree)
			}
			equal(t, "status", r.agent("git status --porcelain")+r.check("git status --porcelain"), "")
		})
	}
}

func TestWatcher(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a watcher")
	}
	r := newRig(t, many(watchFrom))
	r.iterate("echo 1 >new")
	look := func() *survey {
		found, err := r.ws.survey(t.Context(), false)
		must(t, err)
		return found
	}
	r.agent("echo 2 >pkg0/file1.txt")
	found := look()
	equal(t, "scanned for one edit", found.scanned, false)
	equal(t, "found", found.paths(), []string{"pkg0/file1.txt"})

	limit, err := strconv.Atoi(sh(t, "", "cat /proc/sys/fs/inotify/max_queued_events"))
	must(t, err)
	for i := range limit + 1 {
		must(t, os.Chmod(filepath.Join(r.ws.Dir(), "pkg0", fmt.Sprintf("file%d.txt", 1+i%2)), 0o644))
	}
	r.agent("echo 3 >late")
	equal(t, "an edit after an overflow", r.committed(r.snapshot().Commit)["late"], "3\n")

	// The kernel tells only the folder through which a file was written.
	r.sync()
	unseen := "ln new ../link; echo %s >../link; rm ../link"
	r.agent(fmt.Sprintf(unseen, "4"))
	equal(t, "an unseen edit, as the only one", r.committed(r.snapshot().Commit)["new"], "4\n")
	r.sync()
	r.agent(fmt.Sprintf(unseen, "5"))
	r.target.Commit = r.target.Root
	equal(t, "an unseen edit before a reset", r.committed(r.sync().Commit)["new"], "5\n")
}

func TestLargeFoldersAreScannedTogether(t *testing.T) {
	content := files{}
	for name, text := range many(minBranch) {
		content["x/a/"+name], content["x/b/"+name], content["y/"+name] = text, text, text
	}
	r := newRig(t, content)
	r.sync()
	r.agent(`for d in x/a x/b y; do
		echo out >$d/.gitignore; mkdir -p $d/new/deep $d/pkg1/out; rm $d/pkg0/file2.txt
		echo 1 | tee $d/new/deep/kept $d/pkg1/out/ignored $d/pkg0/file1.txt; mkfifo $d/pipe
	done`)
	want := addAll(t, r.project, r.target.Commit, r.ws.Dir())
	s := r.snapshot()
	equal(t, "the snapshot", s.Tree, want)
	equal(t, "dropped", len(s.Dropped), 3)
}
