package seal

import (
	"maps"
	"path"
	"slices"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/results"
)

func TestAnEditMattersOnlyToItsOwnFileUnlessAnotherCanUseIt(t *testing.T) {
	ctx := t.Context()
	before := files{
		"tests/test_user.py": "# See test_mentioned.py::test_a.\nfrom .test_from import x\nfrom . import (\n    test_listed,\n)\n",
		"user.test.js":       "const x = require(\n  './required.test.js')\n",
	}
	edits, places := files{}, map[string]bool{}
	for _, file := range []string{
		"tests/test_mentioned.py", "tests/test_from.py", "tests/test_listed.py", "tests/helpers.py", "required.test.js", "alone.test.js",
		"conftest.py", "tests/__init__.py", "test/helpers/index.js", "test/cases/one.mjs",
	} {
		before[file] = "a = 1\n"
		edits[file] = "a = 2\n"
		places[file] = file != "tests/helpers.py"
	}
	before["test/helpers/index.js"] = "module.exports = { a }\n"
	edits["test/cases/one.mjs"] = "export default 2\n"
	r := gittest.New(t, before)
	p := must(project.Find(ctx, r.Dir))
	seal := must(Plan(ctx, p, r.Head(), checks("pytest"))).Seal

	affected := must(Affected(ctx, p.Repo(), r.Commit("Edit", edits), seal, places))
	if got, want := slices.Sorted(maps.Keys(affected)), []string{"alone.test.js", "tests/test_mentioned.py"}; !slices.Equal(got, want) {
		t.Errorf("the edits that stand alone are %q, want %q", got, want)
	}
}

func TestAGoTestThatAnotherFileNamesMattersToItsPackage(t *testing.T) {
	ctx := t.Context()
	test := func(name, body string) string {
		return "package p\n\nfunc " + name + "(t *testing.T) { " + body + " }\n"
	}
	before, edits, places := files{}, files{}, map[string]bool{}
	for dir, user := range map[string]string{".": "start(`-test.run=TestHelper`)", "a/called": "TestHelper(t)", "alone": ""} {
		before[path.Join(dir, "user_test.go")] = test("TestUser", user)
		before[path.Join(dir, "helper_test.go")] = test("TestHelper", "print(1)")
		edits[path.Join(dir, "helper_test.go")] = test("TestHelper", "print(2)")
		places[dir] = true
	}
	r := gittest.New(t, before)
	p := must(project.Find(ctx, r.Dir))
	seal := must(Plan(ctx, p, r.Head(), checks("go test ./..."))).Seal

	affected := must(Affected(ctx, p.Repo(), r.Commit("Edit", edits), seal, places))
	for file, want := range map[string]results.ID{
		"helper_test.go": {File: "."}, "a/called/helper_test.go": {File: "a/called"}, "alone/helper_test.go": {File: "alone", Name: "TestHelper"},
	} {
		if !slices.Contains(affected[file], want) {
			t.Errorf("%s affects %+v, want %+v", file, affected[file], want)
		}
	}
}
