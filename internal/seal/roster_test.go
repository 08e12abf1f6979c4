package seal

import (
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
)

func TestWhichTestsComeFromAnEditedFile(t *testing.T) {
	free := files{
		"free/a_test.go": "package m\nfunc TestOld(t *testing.T) {}", "free/test_a.py": "class TestA:\n def test_old(): pass",
		"free/a.test.js": "describe('sum', () => it('adds 1.5 (or so)'))", "free/testdata/case-1.txt": "x", "free/ATest.java": "void oldOne() {}",
	}
	r := gittest.New(t, free)
	start := r.Commit("More", files{"touched_test.go": "TestTouched", "code.go": "TestNamedInCode", "free/same_test.go": "TestSame"})
	edits := files{"touched_test.go": "", "code.go": ""}
	for name := range free {
		edits[name] = "TestSame"
	}
	seal := loop.Seal{Originals: start, Locked: []string{"*_test.go", "!free/"}}
	edited := must(Edited(t.Context(), r.Repo(), r.Commit("Edit", edits), seal, []string{"touched_test.go"}))
	for test, want := range map[string]bool{
		"example.com/m.TestOld": true, "example.com/m.TestOld/a.b_c": true, "m.TestTouched": true, "m.TestFiles/case-1": true,
		"free.test_a.TestA.test_old[1.5-2]": true, "tests.test_files.test_each[case-1.txt]": true,
		"sum adds 1.5 (or so)": true, "org.x.ATest.oldOne(int)[1]": true,
		"m.TestOlder": false, "m.TestSame": false, "m.TestNamedInCode": false, "m.TestFiles/case-2": false,
		"tests.TestA.test_other": false, "sum subtracts": false, "": false,
	} {
		if edited.Hold(test) != want {
			t.Errorf("%q: want %v", test, want)
		}
	}
}
