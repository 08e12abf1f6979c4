package seal

import (
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/results"
)

func TestWhichTestsComeFromAnUnlockedFile(t *testing.T) {
	free := files{
		"free/a_test.go": "package m\nfunc TestOld(t *testing.T) {}", "free/test_a.py": "class TestA:\n def test_old(): pass",
		"free/a.test.js": "describe('sum', () => it('adds 1.5 (or so)'))", "free/testdata/case-1.txt": "x", "free/ATest.java": "void oldOne() {}",
	}
	r := gittest.New(t, free)
	start := r.Commit("More", files{"locked_test.go": "TestLocked", "code.go": "TestNamedInCode", "free/same_test.go": "TestSame"})
	edited := files{"locked_test.go": "", "code.go": ""}
	for name := range free {
		edited[name] = "TestSame"
	}
	seal := loop.Seal{Originals: start, Locked: []string{"*_test.go", "!free/"}}
	unlocked := must(Unlocked(t.Context(), r.Repo(), r.Commit("Edit", edited), seal))
	for test, want := range map[results.ID]bool{
		{File: "free", Name: "TestOld"}:                        true,
		{File: "free", Name: "TestOld/a.b_c"}:                  true,
		{File: ".", Name: "TestFiles/case-1"}:                  true,
		{File: "free/test_a.py", Name: "test_made_in_a_loop"}:  true,
		{Suite: "free.test_a.TestA", Name: "test_old[1.5-2]"}:  true,
		{File: "test_files.py", Name: "test_each[case-1.txt]"}: true,
		{Suite: "sum", Name: "adds 1.5 (or so)"}:               true,
		{Suite: "org.x.ATest", Name: "oldOne(int)[1]"}:         true,
		{Suite: "org.x.BTest", Name: "oldOne"}:                 false,
		{File: ".", Name: "TestOld"}:                           false,
		{File: "test_b.py", Name: "test_old"}:                  false,
		{File: "free", Name: "TestSame"}:                       false,
		{Name: "TestLocked"}:                                   false,
		{Name: "TestNamedInCode"}:                              false,
		{Name: "TestFiles/case-2"}:                             false,
		{}:                                                     false,
	} {
		if unlocked.Hold(test) != want {
			t.Errorf("%q: want %v", test, want)
		}
	}
}
