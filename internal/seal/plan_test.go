package seal

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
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

func checks(lines ...string) (settings spec.Spec) {
	for _, line := range lines {
		settings.Check = append(settings.Check, spec.Command{Run: line})
	}
	return settings
}

func sample(t *testing.T) (*gittest.Repo, project.Project) {
	r := gittest.New(t, files{
		"src/app.py": "", "app.sh": "#!/bin/sh\n", "words.txt": "", "gradlew": "#!/bin/sh\n", "ci.ini": "",
		"tests/test_a.py": "", "tests/test_b.py": "", "test/x.js": "", "pkg/a_test.go": "", "my spec/a_spec.rb": "",
		"check.sh":       "#!/bin/sh\r\ncd \"$(dirname \"$0\")\"\r\n./app.sh | diff - words.txt\r\n. scripts/lib.sh\r\n./check.sh\r\n",
		"grade.py":       "",
		"scripts/lib.sh": "",
		"Makefile": "include rules.mk\nRUN := sh gate.sh\nall: unit\n" +
			"unit: dep\n\t@$(RUN) \\\n\t  -v\ndep: ; $(MAKE) -C web\nserve:\n\t./app.sh\n",
		"rules.mk": "", "gate.sh": "", "web/Makefile": "x:\n\tnpm test\n", "web/run.js": "", "web/before.js": "", "web/index.js": "",
		"web/package.json": "\ufeff" + `{"scripts": {"pretest": "node before.js",
			"test": "npm run unit", "unit": "node run.js", "start": "node index.js"}}`,
		".gitignore": ".env\nout\n.venv\n",
	})
	return r, must(project.Find(t.Context(), r.Dir))
}

func TestWhatACheckNames(t *testing.T) {
	r, p := sample(t)
	head := r.Commit("More", files{"CMakeLists.txt": "", "revive.toml": ""})
	r.Write(files{"out/CMakeCache.txt": ""})
	byDefault := set(must(Plan(t.Context(), p, head, spec.Spec{})).Locked)
	for _, tc := range []struct{ check, hidden, locked, flagged string }{
		{check: "go test ./..."},
		{check: "cargo test && echo tests"},
		{check: "pytest -k test"},
		{check: "pytest tests/"},
		{check: "go test ./tests/..."},
		{check: "uv run pytest 'tests/test_a.py::test_x[1]' -q"},
		{check: "python3 -m unittest tests.test_b"},
		{check: "cd tests && python3 test_a.py", hidden: "tests/test_a.py"},
		{check: "(cd src; true); bash -euo pipefail -c 'pytest tests/test_*.py | tail'"},
		{check: `for f in tests/*.py; do python3 "$f"; done`, hidden: "tests/test_a.py tests/test_b.py"},
		{check: `for i in {1..999}; do for f in gate.sh tests/test_a.py; do sh "$f"; done; done`,
			hidden: "gate.sh tests/test_a.py", flagged: "gate.sh is hidden"},
		{check: `bundle exec rspec my\ spec/a_spec.rb:12`},
		{check: "pytest -c ci.ini src/", locked: "ci.ini"},
		{check: "grep -q test words.txt", flagged: "change: words.txt;"},
		{check: `test "$(./app.sh)" = hi`, flagged: "change: app.sh;"},
		{check: "sh -n app.sh", flagged: "change: app.sh;"},
		{check: "CI=1 timeout 5 ./check.sh", hidden: "check.sh", locked: "scripts/lib.sh", flagged: "change: app.sh, words.txt;"},
		{check: "python3.12 -W error $PWD/grade.py", hidden: "grade.py", flagged: "'!/grade.py' to the hide patterns"},
		{check: "./gradlew test", locked: "gradlew"},
		{check: "make -j 4", locked: "Makefile gate.sh rules.mk web/Makefile web/before.js web/run.js"},
		{check: "npm --prefix web test", locked: "web/before.js web/run.js"},
		{check: "cmake -S . -B out && cmake --build out && ctest --test-dir out", locked: "CMakeLists.txt"},
		{check: "revive ./...", locked: "revive.toml"},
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
	plan := func(spec spec.Spec, hide ...string) Sealed {
		spec.Hide = hide
		return must(Plan(t.Context(), p, r.Head(), spec))
	}
	s := plan(spec.Spec{}, "./tests/", "!tests/test_b.py", r.Dir+"/words.txt", "holdout/")
	if !slices.Equal(s.Hidden, []string{"tests/test_a.py", "words.txt"}) || len(s.Warnings) != 1 ||
		!strings.Contains(s.Warnings[0], "'holdout/' matches nothing") {
		t.Errorf("got %q, %q", s.Hidden, s.Warnings)
	}
	s = plan(checks("./check.sh"), "!check.sh")
	if s.Seal.Hidden != nil || !slices.Contains(s.Locked, "check.sh") {
		t.Errorf("a script that is shown again must stay locked: %q, %q", s.Seal.Hidden, s.Locked)
	}
	s = plan(spec.Spec{Setup: []string{"sh gate.sh tests/test_a.py"}, Minimize: "python grade.py tests"})
	if !slices.Equal(s.Hidden, []string{"grade.py"}) || !slices.Contains(s.Locked, "gate.sh") {
		t.Errorf("setup's files must be locked and visible: %q, %q", s.Hidden, s.Locked)
	}
	again := must(Relock(t.Context(), p, s.Seal, checks("./check.sh")))
	if !slices.Equal(again.Hidden, s.Seal.Hidden) || !slices.Contains(again.Locked, "/check.sh") || slices.Contains(again.Locked, "/gate.sh") {
		t.Errorf("relocked: %+v", again)
	}
}

func TestAFolderIsWhereCommandsAndPatternsStart(t *testing.T) {
	r, p := sample(t)
	spec := checks("node index.js")
	spec.Folder = "web"
	spec.Hide = []string{"../grade.py", "./before.js"}
	spec.Lock = []string{"Makefile"}
	s := must(Plan(t.Context(), p, r.Head(), spec))
	if !slices.Equal(s.Hidden, []string{"grade.py", "web/before.js", "web/index.js"}) || len(s.Warnings) != 1 ||
		!strings.Contains(s.Warnings[0], "'!/index.js' to the hide patterns") {
		t.Errorf("got %q, %q", s.Hidden, s.Warnings)
	}
	if !slices.Contains(s.Locked, "web/Makefile") || slices.Contains(s.Locked, "Makefile") {
		t.Errorf("locked are %q", s.Locked)
	}
	spec.Unlock = []string{PatternIn("web", "web/Makefile"), PatternIn("web", "test/x.js")}
	seal := must(Relock(t.Context(), p, s.Seal, spec))
	edited := r.Commit("Edit", files{"web/Makefile": "", "test/x.js": "x", "tests/test_a.py": "x"})
	if got := must(Unlocked(t.Context(), p.Repo(), edited, seal)).Files(); !slices.Equal(got, []string{"test/x.js", "web/Makefile"}) {
		t.Errorf("unlocked are %q", got)
	}
}

func TestSettingsAndHelpersAreFoundByWhatTheyDo(t *testing.T) {
	r := gittest.New(t, files{
		"package.json": "{}", "index.js": "", "src/app.config.ts": "", "src/plugin.js": "", "entry.js": "",
		"jest.config.js": `require("./tools/shared"); require("./src/plugin"); require("./package.json"); require("./index")
			module.exports = {setupFiles: ["<rootDir>/tools/setup.js"], alias: "./entry.js"}`,
		"tools/shared.js": `import list from "../skipped.json"`, "skipped.json": "", "tools/setup.js": `require("../entry")`,
		"internal/must/must.go": "func Work(t testing.TB) {}", "internal/latest/a.go": "", "assert/a.go": "func Equal(t *testing.T) {}",
	})
	got := must(Plan(t.Context(), must(project.Find(t.Context(), r.Dir)), r.Head(), spec.Spec{})).Locked
	if want := "internal/must/must.go jest.config.js skipped.json tools/setup.js tools/shared.js"; strings.Join(got, " ") != want {
		t.Errorf("locked are %q", got)
	}
}

func TestRefusals(t *testing.T) {
	r, p := sample(t)
	r.Write(files{"new.sh": "", "newtests/test_c.py": "", "check.sh": "changed", "words.txt": "changed",
		".env": "", "out": "", ".venv/bin/pytest": ""})
	with := func(spec spec.Spec, change func(*spec.Spec)) spec.Spec { change(&spec); return spec }
	for _, tc := range []struct {
		spec spec.Spec
		want string
	}{
		{checks("sh new.sh"), "use dirty"},
		{checks("pytest newtests"), "use dirty"},
		{checks("./check.sh"), "use dirty"},
		{checks(". ./.env && true"), "use copy .env"},
		{checks("echo 'open"), "not a valid shell line"},
		{spec.Spec{Hide: []string{"a\nb"}}, "not a pattern"},
		{spec.Spec{Lock: []string{"../a"}}, "out of the project"},
		{with(checks(". ./.env && true"), func(s *spec.Spec) { s.Copy = []string{".env"} }), ""},
		{checks("cc -o out a.c && ./out"), ""},
		{checks("make && ./out"), ""},
		{checks(".venv/bin/pytest"), ""},
		{checks("test -f done.txt", "cat words.txt"), ""},
	} {
		_, err := Plan(t.Context(), p, r.Head(), tc.spec)
		refusal, _ := errors.AsType[*fault.Error](err)
		if tc.want == "" && err != nil || tc.want != "" && (refusal == nil || !strings.Contains(refusal.Cause, tc.want)) {
			t.Errorf("%v: got %v, want %q", tc.spec.Check, err, tc.want)
		}
	}
	s := must(Plan(t.Context(), p, must(p.CommitDirty(t.Context())), checks("sh new.sh", "./check.sh")))
	if !slices.Equal(s.Hidden, []string{"check.sh", "new.sh"}) {
		t.Errorf("with --dirty: %q", s.Hidden)
	}
}
