package toolchain

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// programs returns a folder of scripts that print their name and arguments.
func programs(t *testing.T, names string) string {
	t.Helper()
	bin := t.TempDir()
	for name := range strings.FieldsSeq(names) {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\necho "+name+" \"$@\"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return bin
}

// parseFiles reads a list in which files are separated by ";", and a file's text follows "=".
func parseFiles(list string) map[string]string {
	texts := map[string]string{}
	for file := range strings.SplitSeq(list, ";") {
		name, text, _ := strings.Cut(file, "=")
		texts[name] = text
	}
	return texts
}

func TestTheUsualTestCommand(t *testing.T) {
	script := func(test string) string { return `package.json={"scripts":{"test":"` + test + `"}}` }
	const (
		cmake    = "CMakeLists.txt=project(x)\nenable_testing()"
		ctest    = "cmake --build build -j 4 && ctest --test-dir build --output-on-failure"
		makefile = "Makefile=test: all\n\ttrue"
	)
	for _, tc := range []struct{ files, folder, installed, want string }{
		{files: "README.md;Makefile=test := 1\nall:;requirements.txt"},
		{files: "go.mod;a.go;b.go;a_test.go;a.js;" + makefile + ";" + script("jest"), want: "go test ./..."},
		{files: "go.mod;week/a.go", folder: "week", want: "go test ./..."},
		{files: "go.mod;a.go;" + makefile, want: "make test"},
		{files: "go.work=use ./a\nuse ./b;a/go.mod;a/a_test.go", want: "go test ./a/... ./b/..."},
		{files: "Cargo.toml=[package]\n[workspace];src/lib.rs", want: "cargo test --no-fail-fast --workspace"},
		{files: "Cargo.toml=[workspace];a/Cargo.toml;a/src/lib.rs", folder: "a/src", want: "cargo test --no-fail-fast"},
		{files: script(`echo \"Error: no test specified\" && exit 1`)},
		{files: script("jest") + ";pnpm-lock.yaml", installed: "pnpm", want: "pnpm test"},
		{files: script("jest") + ";pnpm-lock.yaml", want: "npm test"},
		{files: script("jest") + ";bun.lock", installed: "bun", want: "bun run test"},
		{files: "yarn.lock;package.json;a/" + script("jest"), folder: "a", installed: "yarn", want: "yarn test"},
		{files: script("jest") + ";a/package.json", folder: "a", want: "cd .. && npm test"},
		{files: `package.json={"workspaces":["a"]};a/` + script("jest"), want: "npm test --workspaces --if-present"},
		{files: script("vitest"), want: "CI=true npm test"},
		{files: script("jest --watchAll"), want: "npm test -- --watch=false --watchAll=false"},
		{files: script("mocha -w")},
		{files: `package.json={"scripts":{"test":"node --test --watch","test:ci":"node --test"}}`, want: "npm run test:ci"},
		{files: "pyproject.toml=pytest;uv.lock;src/a.py;tests/test_a.py", installed: "pytest", want: "pytest"},
		{files: "pyproject.toml=pytest;uv.lock;src/a.py;tests/test_a.py", installed: "pytest uv", want: "uv run pytest"},
		{files: "pyproject.toml=pytest;poetry.lock;test_a.py", installed: "poetry", want: "poetry run pytest"},
		{files: "a.py;tests/test_a.py", installed: "pytest python3", want: "python3 -m pytest"},
		{files: "a.py;tests/test_a.py=import unittest", want: "python3 -m unittest discover -s tests"},
		{files: "setup.py;conftest.py;a/test_a.py", folder: "a", installed: "pytest", want: "cd .. && pytest a"},
		{files: "manage.py;app/tests.py", want: "python3 manage.py test"},
		{files: cmake + ";.gitignore=build/;a.c;" + makefile, want: "cmake -S . -B build && " + ctest},
		{files: cmake + ";a/CMakeLists.txt", folder: "a", want: "cd .. && cmake -S . -B build && echo '*' > build/.gitignore && " + ctest},
		{files: "Makefile=lint check: all;src/a.c", folder: "src", want: "cd .. && make check"},
		{files: "Gemfile;spec/a_spec.rb", installed: "bundle", want: "bundle exec rspec"},
		{files: "Gemfile;Rakefile=Rake::TestTask.new do;test/test_a.rb", want: "rake test"},
		{files: "pom.xml=<module>;mvnw;a/pom.xml", folder: "a", want: "cd .. && ./mvnw -B test -am -pl a"},
		{files: "pom.xml", want: "mvn -B test"},
		{files: "gradlew;a/build.gradle.kts", folder: "a", want: "../gradlew test"},
	} {
		texts := parseFiles(tc.files)
		read := func(file string) []byte { return []byte(texts[file]) }
		env := []string{"PATH=" + programs(t, tc.installed)}
		if got := TestCommand(slices.Collect(maps.Keys(texts)), read, tc.folder, env); got != tc.want {
			t.Errorf("%q in %q: got %q, want %q", tc.files, tc.folder, got, tc.want)
		}
	}
}
