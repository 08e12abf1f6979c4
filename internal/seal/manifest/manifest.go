// Package manifest knows the files that mix a project's dependencies with the
// settings of its checks, such as package.json. It puts the settings back and
// keeps the rest of an edit, so that dependencies and versions can change.
package manifest

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Restorer returns the edited text with part of the original put back. It reports
// false if it cannot read one of them. A file that does not exist is given as empty.
type Restorer func(original, edited []byte) ([]byte, bool)

// For returns the restorer of a file's settings, or nil if the file is no manifest.
func For(file string) Restorer {
	switch name := path.Base(file); {
	case name == "package.json":
		return jsonRestorer(packageKeys)
	case isTSConfig(name):
		return jsonRestorer(tsconfigKeys)
	case name == "pnpm-workspace.yaml":
		return yamlFormat.restorer(fixed(keys(mayGrow, "packages"), keys(locked, "scriptShell nodeOptions")))
	case name == "pyproject.toml":
		return tomlFormat.restorer(pyprojectKeys)
	case name == "Cargo.toml":
		return tomlFormat.restorer(fixed(keys(mayGrow, "workspace.members"), keys(locked, `
			test bench profile.test profile.dev.debug-assertions package.autotests package.autobenches
			lib.test lib.doctest lib.harness bin.test bin.harness workspace.default-members workspace.exclude
			lints workspace.lints`)))
	case name == "setup.cfg":
		return linesRestorer(toolSections)
	case name == "go.mod":
		return linesRestorer(ignoreDirectives)
	}
	return nil
}

// CargoTests is a Restorer for the part of Cargo.toml that new tests may need.
func CargoTests(original, edited []byte) ([]byte, bool) {
	return tomlFormat.restorer(fixed(keys(locked, "test dev-dependencies")))(original, edited)
}

func isTSConfig(name string) bool {
	matches, _ := path.Match("[jt]sconfig*.json", name)
	return matches
}

// table is a decoded JSON object, or a TOML or YAML table.
type table = map[string]any

// freedom says which edits to a key are kept.
type freedom int

const (
	locked freedom = iota
	// mayGrow is for a list of what gets checked: it may gain items, other than exclusions.
	mayGrow
	// mayGrowIfSet is the same for a list whose absence means "everything".
	mayGrowIfSet
)

// key is a setting, by the names that lead to it.
type key struct {
	names   []string
	freedom freedom
}

// keyFinder lists the settings in two versions of a manifest.
type keyFinder func(was, is table) []key

func keys(f freedom, dotted string) (list []key) {
	for name := range strings.FieldsSeq(dotted) {
		list = append(list, key{strings.Split(name, "."), f})
	}
	return list
}

func fixed(lists ...[]key) keyFinder {
	return func(_, _ table) []key { return slices.Concat(lists...) }
}

// namesIn returns the names that either version has in one of its tables.
func namesIn(was, is table, name string) []string {
	before, _ := was[name].(table)
	after, _ := is[name].(table)
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	return slices.Compact(names)
}

// packageKeys follows the custom by which a tool's key is the name of its package.
func packageKeys(was, is table) []key {
	list := slices.Concat(keys(mayGrow, "workspaces"), keys(locked, `scripts config wireit
		jest vitest mocha ava tap jasmine nyc c8 babel eslintConfig eslintIgnore prettier stylelint standard xo`))
	for _, tool := range namesIn(was, is, "devDependencies") {
		list = append(list, key{names: []string{tool}}, key{names: []string{tool + "Config"}})
	}
	return list
}

// tsconfigKeys covers which files are checked and how strictly. Paths, libraries and targets are free.
func tsconfigKeys(was, is table) []key {
	list := slices.Concat(keys(locked, "extends exclude"), keys(mayGrowIfSet, "include files"), keys(mayGrow, "references"))
	strictness := regexp.MustCompile(`^(strict|alwaysStrict|no[A-Z]|allowUn|skip|suppress|check|exact|useUnknown|force|erasable)`)
	for _, option := range namesIn(was, is, "compilerOptions") {
		if strictness.MatchString(option) {
			list = append(list, key{names: []string{"compilerOptions", option}})
		}
	}
	return list
}

// pyprojectKeys covers every tool but those that package the project.
func pyprojectKeys(was, is table) []key {
	list := keys(locked, "tool.pdm.scripts tool.hatch.envs project.entry-points.pytest11 tool.poetry.plugins.pytest11")
	for _, tool := range namesIn(was, is, "tool") {
		if !isPackaging(tool) {
			list = append(list, key{names: []string{"tool", tool}})
		}
	}
	return list
}

// isPackaging reports whether a table or section of a Python manifest is about building or installing the project.
func isPackaging(name string) bool {
	prefixes := strings.Fields(`setuptools poetry hatch pdm uv flit rye pixi maturin scikit-build meson-python cython versioneer
		metadata options build bdist sdist egg_info install`)
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
