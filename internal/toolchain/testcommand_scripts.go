package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/text"
)

var pythonManifests = []string{"pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "requirements.txt", "manage.py"}

func pythonTests(p layout, dir string) candidate {
	tests := p.under(dir, "test_*.py", "*_test.py", "tests.py")
	c := candidate{sources: len(p.under(p.folder, "*.py")), noTests: len(tests) == 0}
	// Python needs no manifest, so the top of the project counts as having one.
	if !p.has(dir, pythonManifests...) && (dir != "." || c.noTests) || c.sources == 0 && dir != p.folder {
		return candidate{}
	}
	if c.noTests && !p.has(dir, "pyproject.toml", "setup.py") {
		return candidate{}
	}
	settings := ""
	for _, name := range append([]string{"requirements-dev.txt", "uv.lock", "poetry.lock"}, pythonManifests...) {
		settings += p.read(dir, name)
	}
	usesPytest := strings.Contains(settings, "pytest") || p.has(dir, "pytest.ini") || len(p.under(dir, "conftest.py")) > 0
	runner := p.pythonRunner(dir)
	python := "python3"
	if runner != "" {
		python = runner + "python"
	}
	pytest := p.pytestOnPath()
	switch {
	case !usesPytest && p.has(dir, "manage.py"):
		c.run = p.from(dir, python+" manage.py test")
		return c
	case !usesPytest && (runner != "" || pytest == "") && (c.noTests || strings.Contains(p.read(".", tests[0]), "unittest")):
		c.run = p.from(dir, python+" -m unittest"+p.unittestStart(dir, tests))
		return c
	case runner != "" && p.needsFolderOnPath(dir):
		c.run = python + " -m pytest"
	case runner != "":
		c.run = runner + "pytest"
	case pytest == "" || p.needsFolderOnPath(dir) && path.Dir(pytest) == path.Dir(p.program("python3")):
		c.run = "python3 -m pytest"
	case p.needsFolderOnPath(dir):
		c.run = "pytest -o pythonpath=."
	default:
		c.run = "pytest"
	}
	if stopsAtFirstFailure.MatchString(settings) {
		c.run += " --maxfail=0" // Or a test that fails already would keep the later ones from ever running.
	}
	if dir != p.folder && len(p.under(p.folder, "test_*.py", "*_test.py")) > 0 {
		c.run += " " + text.ShellQuote(strings.TrimPrefix(p.folder, dir+"/"))
	}
	c.run = p.from(dir, c.run)
	return c
}

var stopsAtFirstFailure = regexp.MustCompile(`addopts[^\]]*?[\s"'=](-[a-z]?x[a-z]*|--exitfirst|--maxfail)\b`)

// pythonRunner returns "uv run " or "poetry run " if the project uses that, the person has
// it, and they have activated no environment of their own.
func (p layout) pythonRunner(dir string) string {
	for _, manager := range []string{"uv", "poetry"} {
		if p.env.get("VIRTUAL_ENV") == "" && p.nearest(dir, manager+".lock") != "" && p.program(manager) != "" {
			return manager + " run "
		}
	}
	return ""
}

// pytestOnPath leaves out a pytest from outside the active environment, which could not import what that holds.
func (p layout) pytestOnPath() string {
	if venv := p.env.get("VIRTUAL_ENV"); venv != "" && !home.Exists(path.Join(venv, "bin", "pytest")) {
		return ""
	}
	return p.program("pytest")
}

// needsFolderOnPath reports whether tests in a subfolder import code from dir, which a bare pytest would not find.
func (p layout) needsFolderOnPath(dir string) bool {
	setsPath := slices.ContainsFunc(pythonManifests, func(name string) bool { return strings.Contains(p.read(dir, name), "pythonpath") })
	if setsPath || p.has(dir, "conftest.py", "tests/__init__.py", "test/__init__.py") || len(p.under(path.Join(dir, "src"), "*.py")) > 0 {
		return false
	}
	return slices.ContainsFunc(p.under(dir, "test_*.py", "*_test.py"), func(test string) bool { return path.Dir(test) != dir })
}

// unittestStart returns the arguments that lead unittest into a folder of tests which is no package.
func (p layout) unittestStart(dir string, tests []string) (args string) {
	if len(tests) == 0 {
		return ""
	}
	if first := path.Dir(tests[0]); first != dir && !p.has(first, "__init__.py") {
		args = " -s " + text.ShellQuote(strings.TrimPrefix(first, dir+"/"))
	}
	if !strings.HasPrefix(path.Base(tests[0]), "test") {
		args += " -p '*_test.py'"
	}
	if args != "" {
		args = " discover" + args
	}
	return args
}

func rubyTests(p layout, dir string) candidate {
	bundler := ""
	if p.has(dir, "Gemfile") && p.program("bundle") != "" {
		bundler = "bundle exec "
	}
	run := ""
	switch {
	case len(p.under(path.Join(dir, "spec"), "*_spec.rb")) > 0:
		run = bundler + "rspec"
	case len(p.under(path.Join(dir, "test"), "test_*.rb", "*_test.rb")) == 0:
		return candidate{}
	case p.has(dir, "bin/rails"):
		run = "bin/rails test"
	case regexp.MustCompile(`TestTask\.(new|create)(\(:test\)| :test\b|\s*(do|\{|\n))|task :test\b`).MatchString(p.read(dir, "Rakefile")):
		run = bundler + "rake test"
	default:
		run = bundler + `ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].sort.each { |file| require file }'`
	}
	return candidate{run: p.from(dir, run), sources: len(p.under(p.folder, "*.rb"))}
}
