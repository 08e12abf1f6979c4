package seal

import (
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/project"
)

func TestWhatEachRestoreKeeps(t *testing.T) {
	const cmake = "cmake -B build && ctest --test-dir build"
	r := gittest.New(t, files{
		"CMakeLists.txt": "add_test(old)", "Makefile": "lint:\n\ttrue\n", "a.c": "old", "tests/old.c": "old",
		"lib.rs": "fn old() {}\n",
	})
	ctx, start := t.Context(), r.Head()
	p, spec := must(project.Find(ctx, r.Dir)), checks(cmake, "make lint")
	seal := must(Plan(ctx, p, start, spec)).Seal
	commit := r.Commit("Work", files{
		"CMakeLists.txt": "add_test(old fresh)", "Makefile": "lint:\n", "a.c": "new // NOLINT\n", "tests/old.c": "weaker",
		"tests/fresh.c": `#include "aid.h"`, "tests/aid.h": "", "tests/inputs/1": "", "tests/loose.c": "",
		"tests/conftest.py": "", "main_test.go": "func TestMain(m *testing.M) {}", "lib.rs": "fn new() {}\n#[test]\nfn t() {}\n",
	})
	expect := func(what string, got []string, want string) {
		t.Helper()
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", what, got, want)
		}
	}
	differences := func(from, to string) []string { return strings.Fields(r.Git("diff", "--name-only", from, to)) }

	counted := Checks{List: []Check{{Run: cmake, Counted: true}, {Run: "make lint"}}}
	got := must(Restore(ctx, p.Repo(), commit, seal, counted))
	expect("build files", got.BuildFiles, "CMakeLists.txt")
	expect("added", got.Added, "tests/loose.c")
	expect("touched", got.Touched, "Makefile a.c lib.rs main_test.go tests/conftest.py tests/loose.c tests/old.c")
	expect("different", differences(commit, got.Commit), strings.Join(got.Touched, " "))
	expect("silenced", []string{r.Git("show", got.Commit+":a.c")}, "new")

	got = must(Restore(ctx, p.Repo(), commit, seal, Checks{List: []Check{{Run: cmake}}}))
	expect("build files, not counted", got.BuildFiles, "")
	expect("added, not counted", got.Added, "tests/aid.h tests/fresh.c tests/inputs/1 tests/loose.c")

	spec.Lock = []string{"CMakeLists.txt"}
	got = must(Restore(ctx, p.Repo(), commit, must(Relock(ctx, p, seal, spec)), counted))
	expect("build files, under --lock", got.BuildFiles, "")

	refused := must(Refuse(ctx, p.Repo(), commit, seal, counted))
	expect("left by a refusal", differences(start, refused), "a.c lib.rs tests/aid.h tests/fresh.c tests/inputs/1 tests/loose.c")

	without := must(WithoutChange(ctx, p.Repo(), commit, seal, counted))
	expect("not in the run without the change", differences(without, commit), "Makefile a.c lib.rs")
	expect("inline tests", []string{r.Git("show", without+":lib.rs")}, "fn old() {}\n#[test]\nfn t() {}")
}
