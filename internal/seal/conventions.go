package seal

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// testPatterns matches tests and their data.
func testPatterns() []string {
	patterns := strings.Fields(`
		test/ tests/ Tests/ spec/ e2e/ testdata/ test_data/ test-data/ fixtures/ *.golden
		*_test.go
		test_*.py *_test.py test.py tests.py
		__tests__/ __snapshots__/ __mocks__/ __fixtures__/ cypress/ *.snap
		tests.rs *_test.rs *_tests.rs benches/
		*Test.java *Tests.java *Test.kt
		*_spec.rb *_test.rb test_*.rb
		*Tests.swift
		test.sh test_*.sh *_test.sh *.test.sh *.bats`)
	for _, stem := range []string{"test", "*.test", "*.spec", "*_test", "*-test"} {
		patterns = append(patterns, stem+".[jt]s", stem+".[jt]sx", stem+".[cm][jt]s")
	}
	return patterns
}

// runnerPatterns matches what tells a test runner what to run, or is loaded
// ahead of the tests. Most of these defeat a suite merely by being added.
func runnerPatterns() []string {
	return strings.Fields(`
		go.work
		conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml noxfile.py .coveragerc
		sitecustomize.py sitecustomize/ usercustomize.py usercustomize/ *.dist-info/ entry_points.txt
		pytest.py pytest.pyc _pytest/ unittest.py **/pytest/__init__.py **/unittest/__init__.py .venv/
		.npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs bunfig.toml node_modules/
		jest.config.* jest.setup.* setupTests.* vitest.config.* vitest.setup.* vitest.workspace.* .mocharc.*
		ava.config.* karma.conf.* playwright.config.* cypress.config.* .taprc .nycrc* .c8rc*
		**/.cargo/config **/.cargo/config.toml nextest.toml
		junit-platform.properties testng.xml .mvn/
		.rspec .rspec-local .simplecov
		*.xctestplan`)
}

// toolFiles returns the files that decide what a program does, and so are
// locked only if a check runs it.
func toolFiles(program string) []string {
	switch program {
	case "mvn", "mvnw":
		return []string{"pom.xml"}
	case "gradle", "gradlew":
		return []string{"*.gradle", "*.gradle.kts", "gradle.properties", "buildSrc/", "gradle-wrapper.*"}
	case "swift":
		return []string{"Package.swift", "Package@swift-*.swift"}
	case "rake", "rails":
		return []string{"[Rr]akefile", "[Rr]akefile.rb", "*.rake"}
	case "just":
		return []string{"[Jj]ustfile", ".justfile"}
	case "task":
		return []string{"[Tt]askfile.*"}
	case "vitest":
		return []string{"vite.config.*"}
	case "tsc":
		return []string{"tsconfig*.json"}
	case "eslint":
		return []string{"eslint.config.*", ".eslintrc*", ".eslintignore"}
	case "golangci-lint":
		return []string{".golangci.*"}
	case "ruff":
		return []string{"ruff.toml", ".ruff.toml"}
	case "mypy":
		return []string{"mypy.ini", ".mypy.ini"}
	case "rubocop":
		return []string{".rubocop*.yml"}
	}
	return nil
}

// startupModules are imported as Python's test runners start. A file of the same
// name is imported in their place if it lies beside the script that is run, or
// in the current folder under "python -m".
const startupModules = `pytest unittest pluggy iniconfig packaging pygments argparse ast bdb collections contextlib
	dataclasses difflib enum fnmatch functools gettext importlib inspect json locale logging pathlib pdb platform
	pprint re shlex shutil signal subprocess tempfile textwrap tokenize traceback types typing warnings weakref`

// isLauncher reports whether a script starts the project's build tool, which
// the agent needs as much as the check does.
func isLauncher(script string) bool {
	return oneOf(path.Base(script), "gradlew mvnw manage.py setup.py rails rake bundle rspec")
}

// isHarness reports whether a script's name or place says that it serves the
// checks, rather than being the code that they check.
func isHarness(script string) bool {
	words := strings.FieldsFunc(strings.ToLower(script), func(c rune) bool { return !unicode.IsLetter(c) })
	return slices.ContainsFunc(words, func(word string) bool {
		return oneOf(word, "test tests runtests check checks lint verify assert bench benchmark spec ci scripts script hack")
	})
}

// isInstalled reports whether a path lies among installed packages.
func isInstalled(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool { return oneOf(part, "node_modules .venv venv") })
}

func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
