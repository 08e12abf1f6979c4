package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rondo/rondo/internal/git/gittest"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

type files = gittest.Files

// rig is a project with a workspace and a tree, driven as a loop drives them.
type rig struct {
	t       testing.TB
	project *gittest.Repo
	target  Target
	home    string
	ws      *Workspace
	tree    *Tree
	saves   int
}

func newRig(t testing.TB, content files, hidden ...string) *rig {
	return rigOn(t, gittest.New(t, content), hidden...)
}

func rigOn(t testing.TB, project *gittest.Repo, hidden ...string) *rig {
	t.Helper()
	return rigIn(t, filepath.Join(t.TempDir(), "año 1: trees"), project, hidden...)
}

func rigIn(t testing.TB, home string, project *gittest.Repo, hidden ...string) *rig {
	t.Helper()
	r := &rig{t: t, project: project, home: home}
	r.target = Target{Commit: project.Head(), Root: project.Head(), Hidden: hidden}
	r.open()
	t.Cleanup(func() {
		r.close()
		must(t, Remove(r.home))
	})
	return r
}

func (r *rig) open() {
	r.t.Helper()
	var err error
	r.ws, err = Open(r.t.Context(), r.project.Dir, filepath.Join(r.home, "work"))
	must(r.t, err)
	r.tree, err = OpenTree(r.t.Context(), r.project.Dir, filepath.Join(r.home, "round"))
	must(r.t, err)
}

func (r *rig) close() {
	r.ws.Close()
	r.tree.Close()
}

// crash opens both folders again, without what closing them would have written.
func (r *rig) crash() {
	r.open()
}

func (r *rig) save() Save {
	r.saves++
	ref := fmt.Sprintf("refs/rondo/test/%d", r.saves)
	return Save{Ref: ref, Subject: fmt.Sprintf("Step %d", r.saves), LeftOut: r.leftOut()}
}

func (r *rig) leftOut() string { return filepath.Join(r.home, "left-out") }

func (r *rig) sync() Snapshot {
	r.t.Helper()
	unsaved, err := r.ws.Sync(r.t.Context(), r.target, r.save())
	must(r.t, err)
	return unsaved
}

// snapshot saves the workspace, and makes the result the next target.
func (r *rig) snapshot() Snapshot {
	r.t.Helper()
	s, err := r.ws.Snapshot(r.t.Context(), r.save())
	must(r.t, err)
	r.target.Commit = s.Commit
	return s
}

func (r *rig) checkout() {
	r.t.Helper()
	must(r.t, r.tree.Checkout(r.t.Context(), r.target, false))
}

// agent runs a script in the workspace.
func (r *rig) agent(script string) string {
	r.t.Helper()
	return sh(r.t, r.ws.Dir(), script)
}

// check runs a script in the tree.
func (r *rig) check(script string) string {
	r.t.Helper()
	return sh(r.t, r.tree.Dir(), script)
}

// iterate runs one build, brings both folders to its snapshot, and requires a
// clean status in each.
func (r *rig) iterate(script string) Snapshot {
	r.t.Helper()
	r.sync()
	r.agent(script)
	s := r.snapshot()
	r.checkout()
	equal(r.t, "unsaved after a snapshot", r.sync(), Snapshot{})
	equal(r.t, "the workspace's status", r.agent("git status --porcelain"), "")
	equal(r.t, "the tree's status", r.check("git status --porcelain"), "")
	return s
}

// committed returns the files of a commit in the project.
func (r *rig) committed(commit string) files {
	r.t.Helper()
	entries, err := r.project.Repo().Entries(r.t.Context(), commit)
	must(r.t, err)
	got := files{}
	for _, e := range entries {
		content, err := r.project.Repo().Feed(r.t.Context(), nil, "cat-file", "blob", e.ID)
		must(r.t, err)
		got[e.Path] = string(content)
	}
	return got
}

// dropped returns each path that a snapshot names, with its reason.
func dropped(s Snapshot) map[string]reason {
	reasons := map[string]reason{}
	for _, sentence := range s.Dropped {
		for _, why := range []reason{
			replacesHiddenFile, insideSubmodule, submoduleList, nestedRepository, specialFile, badName, hugeFile, encryptedFile, caseTwin,
		} {
			if path, _, ok := strings.Cut(sentence, " "+string(why)); ok {
				reasons[path] = why
			}
		}
	}
	return reasons
}

// keptAt returns the file that the sentence of a dropped path ends with.
func keptAt(sentence string) string {
	_, file, _ := strings.Cut(strings.TrimSuffix(sentence, "."), " at ")
	return file
}

// onDisk returns the files of a folder, and the targets of its links.
func onDisk(t testing.TB, dir string) files {
	t.Helper()
	got := files{}
	must(t, filepath.WalkDir(dir, func(p string, d fs.DirEntry, err error) error {
		name := strings.TrimPrefix(p, dir+"/")
		switch {
		case err != nil:
		case name == ".git" && d.IsDir():
			return fs.SkipDir
		case d.Type().IsRegular():
			var content []byte
			content, err = os.ReadFile(p)
			got[name] = string(content)
		case !d.IsDir():
			got[name], _ = os.Readlink(p)
		}
		return err
	}))
	return got
}

func sh(t testing.TB, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// many returns n small files, a hundred to a folder.
func many(n int) files {
	content := files{}
	for i := range n {
		content[fmt.Sprintf("pkg%d/file%d.txt", i/100, i)] = fmt.Sprintf("file %d\n", i)
	}
	return content
}
