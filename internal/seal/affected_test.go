package seal

import (
	"maps"
	"slices"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/project"
)

func TestAnEditMattersOnlyToItsOwnFileUnlessAnotherImportsIt(t *testing.T) {
	ctx := t.Context()
	before := files{
		"tests/test_user.py": "# See test_mentioned.py::test_a.\nfrom .test_from import x\nfrom . import (\n    test_listed,\n)\n",
		"user.test.js":       "const x = require(\n  './required.test.js')\n",
	}
	edits, places := files{}, map[string]bool{}
	for _, file := range []string{
		"tests/test_mentioned.py", "tests/test_from.py", "tests/test_listed.py", "tests/helpers.py", "required.test.js", "alone.test.js",
	} {
		before[file] = "a = 1\n"
		edits[file] = "a = 2\n"
		places[file] = file != "tests/helpers.py"
	}
	r := gittest.New(t, before)
	p := must(project.Find(ctx, r.Dir))
	seal := must(Plan(ctx, p, r.Head(), checks("pytest"))).Seal

	affected := must(Affected(ctx, p.Repo(), r.Commit("Edit", edits), seal, places))
	if got, want := slices.Sorted(maps.Keys(affected)), []string{"alone.test.js", "tests/test_mentioned.py"}; !slices.Equal(got, want) {
		t.Errorf("the edits that stand alone are %q, want %q", got, want)
	}
}
