package check

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/results"
)

// TestRealRunners runs each real runner on a tiny project in testdata. The
// archive's comment starts with a command that must work on this machine. Then
// come the cases: a check after "$ ", and what summarize says of its result.
// In a check, " ↵ " stands for a new line.
// A line "shows TEXT" or "hides TEXT" is about the extract, and "report PATH" sets the report.
// "only FILE FILE|NAME ..." selects tests.
func TestRealRunners(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			if testing.Short() {
				t.Skip("it starts real test runners")
			}
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			r := newProject(t, archive)
			cases := strings.Split(string(archive.Comment), "\n$ ")
			switch lacking, err := r.Setup(t.Context(), cases[:1], testTimeout); {
			case lacking != nil && filepath.Base(path) == "cargo.txtar":
				t.Skip("Rust is not installed, and .ci/run does not install it")
			case err != nil || lacking != nil:
				machinetest.Lacks(t, fmt.Sprintf("%+v, %v", lacking, err))
			}
			for _, text := range cases[1:] {
				r.checkCase(t, strings.Split(strings.TrimSpace(text), "\n"))
			}
		})
	}
}

// newProject unpacks an archive. RONDO_TEST_RUNNERS is where .ci/run installs the runners that Debian lacks.
func newProject(t *testing.T, archive *txtar.Archive) Runner {
	r := newRunner(t)
	if err := txtar.Write(archive, r.Dir); err != nil {
		t.Fatal(err)
	}
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	installed := os.Getenv("RONDO_TEST_RUNNERS")
	home, _ := os.UserHomeDir()
	r.Env = proc.Setenv(r.Env,
		"HOME="+t.TempDir(), "LANG=C.UTF-8", "INSTALLED="+installed,
		"PATH="+filepath.Join(installed, "conda", "bin")+":"+os.Getenv("PATH"),
		"GOCACHE="+strings.TrimSpace(string(goCache)), "GOFLAGS=-vet=off", "TEST_TELEMETRY_DIR="+os.DevNull,
		"RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")),
		"npm_config_update_notifier=false")
	return r
}

func (r Runner) checkCase(t *testing.T, lines []string) {
	t.Helper()
	c := command(strings.ReplaceAll(lines[0], " ↵ ", "\n"))
	var want, shows, hides []string
	for _, line := range lines[1:] {
		switch word, rest, _ := strings.Cut(line, " "); word {
		case "report":
			c.Report = rest
		case "only":
			c.Only = &results.Part{}
			for test := range strings.FieldsSeq(rest) {
				file, name, _ := strings.Cut(test, "|")
				c.Only.Tests = append(c.Only.Tests, results.ID{File: file, Name: name})
			}
		case "shows":
			shows = append(shows, strings.ReplaceAll(rest, `\n`, "\n"))
		case "hides":
			hides = append(hides, rest)
		default:
			want = append(want, line)
		}
	}
	result := r.must(t, c)
	shown := func(text string) bool { return strings.Contains(result.Extract, text) }
	allShown := !slices.ContainsFunc(shows, func(text string) bool { return !shown(text) })
	if got := summarize(result); !slices.Equal(got, want) || !allShown || slices.ContainsFunc(hides, shown) {
		t.Errorf("$ %s\ngot:\n%s\nwant:\n%s\nextract:\n%s", c.Run, strings.Join(got, "\n"), strings.Join(lines[1:], "\n"), result.Extract)
	}
}

func summarize(result loop.CheckResult) []string {
	verdict := cmp.Or(result.Cause, "ok")
	if result.OnlyTestsFailed {
		verdict += ", only tests failed"
	}
	if result.NoTests {
		verdict += ", no tests"
	}
	report := result.Report
	if report == nil {
		return []string{verdict + ", not counted"}
	}
	if report.Unfinished {
		verdict += ", unfinished"
	}
	if result.Partial() {
		verdict += ", partial"
	}
	lines := []string{verdict}
	for _, test := range report.Tests {
		lines = append(lines, fmt.Sprintf("%s %s|%s|%s", test.Outcome, test.File, test.Suite, test.Name))
	}
	for _, file := range report.Unloaded {
		lines = append(lines, "unloaded "+file)
	}
	for _, file := range report.Empty {
		lines = append(lines, "empty "+file)
	}
	return lines
}
