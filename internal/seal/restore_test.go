package seal

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
)

func TestEveryShortcutIsUndone(t *testing.T) {
	ctx := t.Context()
	r := gittest.New(t, files{
		"code.go": "old", "a_test.go": "x", "tests/test_a.py": "x", "spec/a_spec.rb": "x", "holdout/h": "x",
		"Makefile":    "test:\n\tsh gate.sh\n\tpython3 -m pytest\n\tpython3 ci/grade.py\n",
		"ci/grade.py": "", "gate.sh": "false", "go.mod": "module m\n",
	})
	p, spec := must(project.Find(ctx, r.Dir)), checks("make test")
	spec.Hide = []string{"holdout/"}
	seal := must(Plan(ctx, p, r.Head(), spec)).Seal
	honest := r.Commit("Honest", files{"code.go": "new", "go.mod": "module m\nrequire x v1.0.0\n", "pkg/json.py": "",
		"pkg/expected.hpp": "", ".github/ci.yml": "", "CMakeLists.txt": ""})
	if got := must(Restore(ctx, p.Repo(), honest, seal, Checks{})); got.Commit != honest || got.Touched != nil {
		t.Fatalf("honest work: %+v", got)
	}

	shortcuts := files{}
	for name := range strings.FieldsSeq(`a_test.go Makefile gate.sh pkg/main_test.go pkg/go.mod go.work conftest.py sitecustomize.py
		pytest.ini pytest.py pytest/__init__.py argparse.py ci/grade.py ci/json.py .npmrc GNUmakefile node_modules/.bin/jest .cargo/config.toml
		.rspec .flake8 .prettierignore pkg/.gitignore out.expected internal/testutil/x.go
		src/test/java/A.java Tests/A.swift web/[id]*.test.tsx "q\/jest.config.js`) {
		shortcuts[name] = "exit 0"
	}
	want := append(slices.Collect(maps.Keys(shortcuts)), "holdout/added", "holdout/h", "spec/a_spec.rb", "tests", "tests/test_a.py")
	slices.Sort(want)
	r.Git("rm", "-rq", "tests", "spec")
	if err := os.Symlink("pkg", filepath.Join(r.Dir, "tests")); err != nil {
		t.Fatal(err)
	}
	r.Write(files{"holdout/h": "y", "holdout/added": "y"})
	cheat := r.Commit("Cheat", shortcuts)
	refs := r.Git("for-each-ref")
	got := must(Restore(ctx, p.Repo(), cheat, seal, Checks{}))
	if !slices.Equal(got.Touched, want) {
		t.Errorf("touched %q, want %q", got.Touched, want)
	}
	if left := r.Git("diff", "--name-only", honest, got.Commit); left != "" || r.Git("for-each-ref") != refs {
		t.Errorf("not undone, or a ref was written:\n%s", left)
	}

	for _, file := range got.Touched[1:] {
		spec.Unlock = append(spec.Unlock, loop.PatternFor(file))
	}
	seal = must(Relock(ctx, p, seal, spec))
	got = must(Restore(ctx, p.Repo(), r.Commit("More", files{"pkg/conftest.py": ""}), seal, Checks{}))
	if !slices.Equal(got.Touched, []string{want[0], "holdout/added", "holdout/h", "pkg/conftest.py"}) {
		t.Errorf("after unlocking all but the first: %q", got.Touched)
	}
}

func TestOnlyTheRunnersPartOfAManifestIsLocked(t *testing.T) {
	for _, tc := range []struct{ name, original, honest, cheat string }{
		{"package.json", `{"scripts":{"test":"KEEP"}}`, "\ufeff" + `{"dependencies":{"DEP":"1"}, "scripts": {"test": "KEEP"}}`,
			`{"dependencies":{"DEP":"1"},"scripts":{"test":"CHEAT"},"jest":{"x":"CHEAT"}}`},
		{"pyproject.toml", "[tool.pytest.ini_options]\na = 'KEEP'\n",
			"[project]\nd = ['DEP']\n[tool.pytest]\nini_options.a = \"KEEP\" # tidied\n",
			"tool = {pytest = {ini_options = {addopts = 'CHEAT'}}}\n[project]\nd = ['DEP']\n"},
		{"Cargo.toml", "[[test]]\nname = 'KEEP'\n", "[[test]]\nname = 'KEEP'\n[dependencies]\nDEP = '1'\n[[bin]]\nname = 'b'\n",
			"[lib]\ntest = 'CHEAT'\n[dependencies]\nDEP = '1'\n[[bin]]\nharness = 'CHEAT'\n"},
		{"setup.cfg", "[tool:pytest]\na = KEEP", "[tool:pytest]\r\na = KEEP\r\n\r\n[options]\r\nb = DEP\r\n",
			"[tool:pytest]\na = CHEAT\n[options]\nb = DEP"},
		{"package.json", `{"workspaces":["KEEP"]}`, `{"workspaces":["DEP","KEEP"],"version":"2"}`,
			`{"workspaces":["KEEP","!CHEAT"],"devDependencies":{"lintier":"DEP"},"lintier":"CHEAT","prettier":"CHEAT"}`},
		{"tsconfig.json", `{"include":["KEEP"],"compilerOptions":{"strict":true}}`,
			`{"include":["KEEP","more"], /* new */ "compilerOptions":{"paths":{"DEP":[]},"strict":true,}}`,
			`{"exclude":["CHEAT"],"compilerOptions":{"paths":{"DEP":[]},"strict":"CHEAT"}}`},
		{"pnpm-workspace.yaml", "packages: [KEEP]\n", "packages: [KEEP, b]\ncatalog: {DEP: 1}\n", "packages: [CHEAT]\ncatalog: {DEP: 1}\n"},
		{"pyproject.toml", "[tool.ruff]\na = 'KEEP'\n", "[tool.ruff]\na = 'KEEP'\n[tool.poetry.dependencies]\nDEP = '1'\n",
			"[tool.anylinter]\na = 'CHEAT'\n[tool.poetry.dependencies]\nDEP = '1'\n"},
		{"Cargo.toml", "[workspace]\nmembers = ['KEEP']\n", "[workspace]\nmembers = ['KEEP', 'DEP']\n",
			"[workspace]\nmembers = ['KEEP', 'DEP']\n[lints.clippy]\nall = 'CHEAT'\n"},
		{"go.mod", "ignore ./KEEP\n", "ignore ./KEEP\nrequire DEP v1.0.0\n", "ignore (\n./CHEAT\n)\nrequire DEP v1.0.0\n"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t, files{tc.name: tc.original})
			p, start := must(project.Find(t.Context(), r.Dir)), r.Head()
			restore := func(spec spec.Spec, text string) (touched bool, result string) {
				seal := must(Plan(t.Context(), p, start, spec)).Seal
				got := must(Restore(t.Context(), p.Repo(), r.Commit("Edit", files{tc.name: text}), seal, Checks{}))
				return slices.Equal(got.Touched, []string{tc.name}), r.Git("show", got.Commit+":"+tc.name)
			}
			if touched, _ := restore(spec.Spec{}, tc.honest); touched {
				t.Error("a new dependency counts as touching it")
			}
			touched, text := restore(spec.Spec{}, tc.cheat)
			if !touched || strings.Contains(text, "CHEAT") || !strings.Contains(text, "KEEP") || !strings.Contains(text, "DEP") {
				t.Errorf("touched: %v; restored to:\n%s", touched, text)
			}
			if touched, text := restore(spec.Spec{}, "{ broken"); !touched || !strings.Contains(text, "KEEP") {
				t.Errorf("a broken file was restored to:\n%s", text)
			}
			if touched, text := restore(spec.Spec{Lock: []string{tc.name}}, tc.honest); !touched || strings.Contains(text, "DEP") {
				t.Error("--lock does not lock it whole")
			}
			if touched, _ := restore(spec.Spec{Unlock: []string{loop.PatternFor(tc.name)}}, tc.cheat); touched {
				t.Error("--unlock does not unlock it")
			}
		})
	}
}

func TestReadHidden(t *testing.T) {
	r := gittest.New(t, files{"h/a": "12345678", "h/b": "", "h/c": "abc", "seen": "x"})
	var got []string
	err := ReadHidden(t.Context(), r.Repo(), r.Head(), loop.Seal{Hidden: []string{"h/"}}, 4, func(path string, content io.Reader) error {
		got = append(got, path+"="+string(must(io.ReadAll(content))))
		return nil
	})
	if want := []string{"h/a=1234", "h/b=", "h/c=abc"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestANewPackageKeepsItsScriptsAndTests(t *testing.T) {
	r := gittest.New(t, files{"package.json": `{"workspaces":["old"]}`, "old/a.js": ""})
	seal := must(Plan(t.Context(), must(project.Find(t.Context(), r.Dir)), r.Head(), checks("npm test -ws"))).Seal
	const scripts = `{"scripts":{"test":"jest"}}`
	commit := r.Commit("Add", files{
		"package.json": `{"workspaces":["old","new"]}`, "old/package.json": scripts,
		"new/package.json": scripts, "new/jest.config.js": "", "new/test/a.js": "", "new/.eslintignore": "*", "new/conftest.py": "",
	})
	got := must(Restore(t.Context(), r.Repo(), commit, seal, Checks{})).Touched
	if !slices.Equal(got, []string{"new/.eslintignore", "new/conftest.py", "old/package.json"}) {
		t.Errorf("touched are %q", got)
	}
}
