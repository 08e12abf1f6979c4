package seal

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
)

// This file holds the kinds of file that are locked, as gitignore patterns. In
// each list the last pattern that matches a path decides.

// sourceExtensions are those of files that hold code, as opposed to data.
const sourceExtensions = `.go .py .pyi .rs .rb .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .java .kt .scala .swift .cs .php
	.c .h .cc .cpp .cxx .hpp .m .sh`

func isSource(file string) bool { return oneOf(path.Ext(file), sourceExtensions) }

// testPatterns matches tests, their data and their helpers.
func testPatterns() []string {
	return slices.Concat(expectedOutputPatterns(), testCodePatterns())
}

// expectedOutputPatterns matches what tests compare their output with. Code can
// have the same words in its name, as expected.hpp has, and is left out.
func expectedOutputPatterns() []string {
	patterns := strings.Fields("snapshots/ cassettes/ *.snapshot *.ambr *.out *.stdout *.stderr *.approved.* *.verified.*")
	for _, word := range []string{"expected", "golden", "want"} {
		patterns = append(patterns, word, word+"[-_.]*", "*[-_.]"+word, "*[-_.]"+word+".*")
	}
	for extension := range strings.FieldsSeq(sourceExtensions) {
		patterns = append(patterns, "!*"+extension)
	}
	return patterns
}

// testDataPatterns matches folders in which even a manifest or a makefile is only a test's input.
func testDataPatterns() []string {
	return strings.Fields("testdata/ test[-_]data/ fixtures/ __fixtures__/ __snapshots__/")
}

func testCodePatterns() []string {
	patterns := append(testDataPatterns(), strings.Fields(`
		test/ tests/ Tests/ spec/ e2e/ unittests/ testsuite/ benches/ __tests__/ __mocks__/ cypress/ *.snap
		*_test.go
		test_*.py *_test.py test.py tests.py
		tests.rs *_test.rs *_tests.rs
		*Test.java *Tests.java *Test.kt *Tests.swift *Tests.cs *Test.php
		*_spec.rb *_test.rb test_*.rb
		*.test-d.ts
		test.sh test_*.sh *_test.sh *.test.sh *.bats`)...)
	for _, stem := range []string{"test", "*.test", "*.spec", "*_test", "*-test"} {
		patterns = append(patterns, stem+".[jt]s", stem+".[jt]sx", stem+".[cm][jt]s")
	}
	for _, stem := range []string{"test", "tests", "test_*", "*_test", "*_tests", "*_unittest"} {
		patterns = append(patterns, stem+".[ch]", stem+".cc", stem+".cpp")
	}
	// Helpers, as files or folders: testutil, test_helpers.rb, TestSupport.java, testing-utils.
	for _, word := range []string{"[Uu]til", "[Hh]elper", "[Ss]upport", "[Kk]it", "[Ll]ib", "[Ss]etup"} {
		patterns = append(patterns, "[Tt]est"+word+"*", "test*[-_.]"+word+"*")
	}
	return append(patterns, "testing/")
}

// dotfilePatterns matches files whose name starts with a dot, which is how most
// tools name their settings and ignore files. Folders such as .github hold other
// things, and the dotfiles that are left out are part of the work itself.
func dotfilePatterns() []string {
	return strings.Fields(".* !.*/ !.gitmodules !.gitkeep !.keep !.env.example !.env.sample !.env.template")
}

// settingsPatterns matches the other settings of test runners and linters, and what is
// loaded ahead of the tests. Most of these can defeat a check merely by being added.
func settingsPatterns() []string {
	return strings.Fields(`
		go.work staticcheck.conf
		conftest.py pytest.ini pytest.toml tox.ini tox.toml noxfile.py ruff.toml ty.toml mypy.ini pylintrc* pyrightconfig.json
		sitecustomize.py sitecustomize/ usercustomize.py usercustomize/ *.dist-info/ entry_points.txt
		pytest.py pytest.pyc _pytest/ unittest.py **/pytest/__init__.py **/unittest/__init__.py .venv/
		bunfig.toml node_modules/ biome.json* eslint.config.* prettier.config.* eslint-suppressions.json
		jest.config.* jest.setup.* setupTests.* vitest.config.* vitest.setup.* vitest.workspace.*
		ava.config.* karma.conf.* playwright.config.* cypress.config.*
		**/.cargo/config **/.cargo/config.toml nextest.toml clippy.toml rustfmt.toml
		junit-platform.properties testng.xml checkstyle*.xml .mvn/ .bundle/ .config/
		CTestCustom.cmake CTestTestfile.cmake *.xctestplan`)
}

// buildSystem is a tool whose files say what is compiled. They are locked only if a check runs it.
type buildSystem struct{ programs, patterns string }

var buildSystems = []buildSystem{
	{"cmake ctest ninja", "CMakeLists.txt *.cmake *.cmake.in CMake*Presets.json"},
	{"meson ninja", "meson.build meson.options meson_options.txt"},
	{"automake autoreconf configure", "Makefile.am Makefile.in configure.ac"},
	{"mvn mvnw", "pom.xml"},
	{"gradle gradlew", "*.gradle *.gradle.kts gradle.properties buildSrc/ gradle-wrapper.*"},
	{"sbt", "*.sbt"},
	{"bazel bazelisk", "BUILD *.bazel *.bzl WORKSPACE"},
	{"dotnet", "*.csproj *.fsproj *.sln Directory.Build.*"},
	{"swift", "Package.swift Package@swift-*.swift"},
	{"zig", "build.zig"},
	{"mix", "mix.exs"},
}

// taskRunners only hold commands, so putting their files back breaks no build.
var taskRunners = []buildSystem{
	{"rake rails", "[Rr]akefile [Rr]akefile.rb *.rake"},
	{"just", "[Jj]ustfile"},
	{"task", "[Tt]askfile.*"},
}

// buildFilePatterns matches the files of every build system. The command package finds which makefiles are used.
func buildFilePatterns() []string {
	patterns := makefilePatterns()
	for _, system := range buildSystems {
		patterns = append(patterns, strings.Fields(system.patterns)...)
	}
	for _, data := range testDataPatterns() {
		patterns = append(patterns, "!"+data)
	}
	return patterns
}

// programPatterns matches the build files and task files that the programs read.
func programPatterns(programs map[string]bool) (patterns []string) {
	for _, system := range slices.Concat(buildSystems, taskRunners) {
		if slices.ContainsFunc(strings.Fields(system.programs), func(program string) bool { return programs[program] }) {
			patterns = append(patterns, strings.Fields(system.patterns)...)
		}
	}
	return patterns
}

// LookLikeTests returns those of the paths that are tests, or their data or helpers, by their names.
func LookLikeTests(ctx context.Context, paths []string) ([]string, error) {
	return git.Match(ctx, testPatterns(), paths)
}

// matching returns the set of the paths that the patterns select.
func matching(ctx context.Context, patterns, paths []string) (map[string]bool, error) {
	matched, err := git.Match(ctx, patterns, paths)
	return set(matched), err
}

func set(items []string) map[string]bool {
	has := make(map[string]bool, len(items))
	for _, item := range items {
		has[item] = true
	}
	return has
}

func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func makefilePatterns() []string {
	return strings.Fields("[Mm]akefile GNUmakefile Makefile.* *.mk *.mak")
}
