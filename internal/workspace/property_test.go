package workspace

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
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
		op := pick("write", "write", "write", "hard link", "remove", "rename", "rename", "chmod", "link", "mkdir", "ignore", "unignore")
		content := []byte(strconv.Itoa(random.IntN(10)))
		var err error
		switch op {
		case "write":
			err = os.WriteFile(p, content, 0o644)
		case "hard link":
			err = os.Link(q, p)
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
			r := newRig(t, many(5))
			r.sync()
			r.checkout()
			history := []Snapshot{r.snapshot()}
			for range 25 {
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
				if random.IntN(2) == 0 {
					r.tree.ScanAhead(t.Context())
				}
				r.checkout()
				equal(t, "the tree", addAll(t, r.project, s.Commit, r.tree.Dir()), s.Tree)
				equal(t, "unsaved", r.sync(), Snapshot{})
				equal(t, "the workspace", addAll(t, r.project, s.Commit, r.ws.Dir()), s.Tree)
			}
			equal(t, "status", r.agent("git status --porcelain")+r.check("git status --porcelain"), "")
		})
	}
}

func TestAnEditThroughAHardLinkIsSaved(t *testing.T) {
	r := newRig(t, many(150))
	const edit = "ln pkg0/file1.txt ../link; echo file %d >../link; rm ../link"
	s := r.iterate("echo other >pkg1/file100.txt; " + fmt.Sprintf(edit, 2))
	equal(t, "beside another edit", r.project.Git("show", s.Commit+":pkg0/file1.txt"), "file 2")

	r.check(fmt.Sprintf(edit, 3))
	altered, err := r.tree.Altered(t.Context(), []string{"*.txt"})
	must(t, err)
	equal(t, "altered in the tree", altered, []string{"pkg0/file1.txt"})
	r.checkout()
	equal(t, "undone in the tree", r.check("cat pkg0/file1.txt"), "file 2")

	r.agent(fmt.Sprintf(edit, 4))
	r.target.Commit = r.target.Root
	equal(t, "before a reset", r.project.Git("show", r.sync().Commit+":pkg0/file1.txt"), "file 4")
}
