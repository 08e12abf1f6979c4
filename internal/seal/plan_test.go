package seal

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

type files = gittest.Files

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func checks(lines ...string) (spec loop.Spec) {
	for _, line := range lines {
		spec.Check = append(spec.Check, loop.Command{Run: line})
	}
	return spec
}

func sample(t *testing.T) (*gittest.Repo, project.Project) {
	r := gittest.New(t, files{
		"src/app.py": "", "app.sh": "#!/bin/sh\n", "want.txt": "", "gradlew": "#!/bin/sh\n", "ci.ini": "",
		"tests/test_a.py": "", "tests/test_b.py": "", "test/x.js": "", "pkg/a_test.go": "", "my spec/a_spec.rb": "",
		"check.sh":       "#!/bin/sh\r\ncd \"$(dirname \"$0\")\"\r\n./app.sh | diff - want.txt\r\n. scripts/lib.sh\r\n./check.sh\r\n",
		"grade.py":       "",
		"scripts/lib.sh": "", "Makefile": "include rules.mk\nRUN := sh gate.sh\nall: unit\nunit: dep\n\t@$(RUN) \\\n\t  -v\ndep: ; $(MAKE) -C web\nserve:\n\t./app.sh\n",
		"rules.mk": "", "gate.sh": "", "web/Makefile": "x:\n\tnpm test\n", "web/run.js": "", "web/before.js": "", "web/index.js": "",
		"web/package.json": "\ufeff" + `{"scripts": {"pretest": "node before.js", "test": "npm run unit", "unit": "node run.js", "start": "node index.js"}}`,
		".gitignore":       ".env\nout\n.venv\n",
	})
	return r, must(project.Find(t.Context(), r.Dir))
}

func TestWhatACheckNames(t *testing.T) {
	r, p := sample(t)
	head := r.Head()
	byDefault := set(must(Plan(t.Context(), p, head, loop.Spec{})).Locked)
	const both = "tests/test_a.py tests/test_b.py"
	for _, tc := range []struct{ check, hidden, locked, flagged string }{
		{check: "go test ./..."},
		{check: "cargo test && echo tests"},
		{check: "pytest -k test"},
		{check: "pytest tests/", hidden: both},
		{check: "go test ./tests/...", hidden: both},
		{check: "uv run pytest 'tests/test_a.py::test_x[1]' -q", hidden: "tests/test_a.py"},
		{check: "python3 -m unittest tests.test_b", hidden: "tests/test_b.py"},
		{check: "cd tests && python3 test_a.py", hidden: "tests/test_a.py"},
		{check: "(cd src; true); bash -euo pipefail -c 'pytest tests/test_*.py | tail'", hidden: both},
		{check: `for f in tests/*.py; do python3 "$f"; done`, hidden: both},
		{check: `for i in {1..999}; do for f in gate.sh tests/test_a.py; do sh "$f"; done; done`, hidden: "gate.sh tests/test_a.py", flagged: "gate.sh is hidden"},
		{check: `bundle exec rspec my\ spec/a_spec.rb:12`, hidden: "my spec/a_spec.rb"},
		{check: "pytest -c ci.ini src/", locked: "ci.ini", flagged: "change: src;"},
		{check: "grep -q test want.txt", flagged: "change: want.txt;"},
		{check: `test "$(./app.sh)" = hi`, flagged: "change: app.sh;"},
		{check: "sh -n app.sh", flagged: "change: app.sh;"},
		{check: "CI=1 timeout 5 ./check.sh", hidden: "check.sh", locked: "scripts/lib.sh", flagged: "change: app.sh, want.txt;"},
		{check: "python3.12 -W error $PWD/grade.py", hidden: "grade.py", flagged: "--hide '!/grade.py'"},
		{check: "./gradlew test", locked: "gradlew", flagged: "read: gradlew;"},
		{check: "make -j 4", locked: "Makefile gate.sh rules.mk web/Makefile web/before.js web/run.js", flagged: "read: Makefile"},
		{check: "npm --prefix web test", locked: "web/before.js web/run.js", flagged: "read: web/before.js"},
		{check: "cd " + r.Dir + " && true", flagged: "your own checkout"},
	} {
		t.Run(tc.check, func(t *testing.T) {
			t.Parallel()
			s := must(Plan(t.Context(), p, head, checks(tc.check)))
			if got := strings.Join(s.Hidden, " "); got != tc.hidden {
				t.Errorf("hidden: got %q, want %q", got, tc.hidden)
			}
			if got := strings.Join(slices.DeleteFunc(s.Locked, func(f string) bool { return byDefault[f] }), " "); got != tc.locked {
				t.Errorf("locked: got %q, want %q", got, tc.locked)
			}
			if got := strings.Join(s.Warnings, "\n"); !strings.Contains(got, tc.flagged) || tc.flagged == "" && got != "" {
				t.Errorf("warnings: got %q, want %q", got, tc.flagged)
			}
		})
	}
}

func TestThePersonsPatterns(t *testing.T) {
	r, p := sample(t)
	plan := func(spec loop.Spec, hide ...string) Sealed {
		spec.Hide = hide
		return must(Plan(t.Context(), p, r.Head(), spec))
	}
	s := plan(loop.Spec{}, "./tests/", "!tests/test_b.py", r.Dir+"/want.txt", "holdout/")
	if !slices.Equal(s.Hidden, []string{"tests/test_a.py", "want.txt"}) || len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], "'holdout/' matches nothing") {
		t.Errorf("got %q, %q", s.Hidden, s.Warnings)
	}
	if s = plan(checks("./check.sh"), "!check.sh"); s.Seal.Hidden != nil || !slices.Contains(s.Locked, "check.sh") {
		t.Errorf("a script that is shown again must stay locked: %q, %q", s.Seal.Hidden, s.Locked)
	}
	s = plan(loop.Spec{Setup: []string{"sh gate.sh tests/test_a.py"}, Minimize: "python grade.py tests"})
	if !slices.Equal(s.Hidden, []string{"grade.py", "tests/test_b.py"}) || !slices.Contains(s.Locked, "gate.sh") {
		t.Errorf("setup's files must be locked and visible: %q, %q", s.Hidden, s.Locked)
	}
	again := must(Relock(t.Context(), p, s.Seal, checks("./check.sh")))
	if !slices.Equal(again.Hidden, s.Seal.Hidden) || !slices.Contains(again.Locked, "/check.sh") || slices.Contains(again.Locked, "/gate.sh") {
		t.Errorf("relocked: %+v", again)
	}
}

func TestRefusals(t *testing.T) {
	r, p := sample(t)
	r.Write(files{"new.sh": "", "newtests/test_c.py": "", "check.sh": "changed", "want.txt": "changed", ".env": "", "out": "", ".venv/bin/pytest": ""})
	with := func(spec loop.Spec, change func(*loop.Spec)) loop.Spec { change(&spec); return spec }
	for _, tc := range []struct {
		spec loop.Spec
		want string
	}{
		{checks("sh new.sh"), "--dirty"},
		{checks("pytest newtests"), "--dirty"},
		{checks("./check.sh"), "--dirty"},
		{checks(". ./.env && true"), "--copy .env"},
		{checks("echo 'open"), "not a valid shell line"},
		{loop.Spec{Hide: []string{"a\nb"}}, "not a pattern"},
		{loop.Spec{Lock: []string{"../a"}}, "out of the project"},
		{with(checks(". ./.env && true"), func(s *loop.Spec) { s.Copy = []string{".env"} }), ""},
		{checks("cc -o out a.c && ./out"), ""},
		{checks("make && ./out"), ""},
		{checks(".venv/bin/pytest"), ""},
		{checks("test -f done.txt", "cat want.txt"), ""},
	} {
		_, err := Plan(t.Context(), p, r.Head(), tc.spec)
		refusal, _ := errors.AsType[*loop.Error](err)
		if tc.want == "" && err != nil || tc.want != "" && (refusal == nil || !strings.Contains(refusal.Cause, tc.want)) {
			t.Errorf("%v: got %v, want %q", tc.spec.Check, err, tc.want)
		}
	}
	s := must(Plan(t.Context(), p, must(p.CommitDirty(t.Context())), checks("sh new.sh", "./check.sh")))
	if !slices.Equal(s.Hidden, []string{"check.sh", "new.sh"}) {
		t.Errorf("with --dirty: %q", s.Hidden)
	}
}
