package config

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/spec/spectest"
)

const cleanLoop = `---
agent: claude
permission: read-only
max-cost: 2.5
check:
  - go vet ./...
  - run: go test -json ./...
    timeout: 2m
    report: go-test-json
hide:
  - "!keep.txt"
schedule: "*/5 * * * *"
tz: Europe/Madrid
if-changed: true
---

Revisa el código.

---

Then stop.
`

func readLoop(text string) (spec.Spec, error) {
	text, err := readText("loop.md", strings.NewReader(text))
	if err != nil {
		return spec.Spec{}, err
	}
	return parseLoop("loop.md", text, spec.KindGoal)
}

func TestLoopFileAsPeopleSaveIt(t *testing.T) {
	want := spec.Defaults(spec.KindScheduled)
	want.Agent, want.Permission, want.MaxCost = "claude", spec.ReadOnly, new(2.5)
	want.Check = []spec.Command{
		{Run: "go vet ./..."},
		{Run: "go test -json ./...", Timeout: spec.Duration(2 * time.Minute), Report: spec.ReportGoTest},
	}
	want.Hide, want.Schedule, want.TZ, want.IfChanged = []string{"!keep.txt"}, "*/5 * * * *", "Europe/Madrid", true
	want.Text = "Revisa el código.\n\n---\n\nThen stop."

	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanLoop)
	for name, text := range map[string]string{
		"clean":       cleanLoop,
		"crlf":        strings.ReplaceAll(cleanLoop, "\n", "\r\n"),
		"bom":         "\ufeff" + cleanLoop,
		"utf-16":      utf16,
		"blank lines": "\n  \n" + cleanLoop,
		"spaces":      strings.Replace(cleanLoop, "\n", " \t\n", 15),
		"one string":  strings.Replace(cleanLoop, "hide:\n  -", "hide:", 1),
		"case": strings.NewReplacer("claude", "Claude", "read-only", "READ-ONLY", "2m", "2M", "true", "Yes",
			"go-test-json", "Go-Test-JSON", "Europe/Madrid", "europe/madrid").Replace(cleanLoop),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := LoadLoop(write(t, filepath.Join(t.TempDir(), "mi revisión.md"), text), spec.KindGoal)
			same(t, got, err, want)
		})
	}
	same(t, FormatLoop(want), nil, cleanLoop)
}

func TestValuesAreTakenAsWritten(t *testing.T) {
	got, err := readLoop("---\nkind: Pipeline\ncheck: true\nfrom: 1.10\nname: 007\nmax-iterations: 010\nsetup: |\n  a\n  ---\n---\nGo.")
	want := spec.Defaults(spec.KindPipeline)
	want.Check, want.Setup = []spec.Command{{Run: "true"}}, []string{"a\n---"}
	want.From, want.Name, want.MaxIterations, want.Text = "1.10", "007", 10, "Go."
	same(t, got, err, want)

	want = spec.Defaults(spec.KindGoal)
	want.Text = "check: the docs"
	for _, text := range []string{"\ncheck: the docs\n", "---\n---\ncheck: the docs"} {
		got, err = readLoop(text)
		same(t, got, err, want)
	}
}

func TestWrongLoopFiles(t *testing.T) {
	for front, want := range map[string]string{
		"max_iterations: 3":                                `line 3: unknown key "max_iterations"; the nearest valid one is "max-iterations"`,
		"checks: x":                                        `nearest valid one is "check"`,
		"check:\n  - run: x\n    timout: 1m":               `line 5: check: unknown key "timout"; the nearest valid one is "timeout"`,
		"hide:\n  - !keep.txt":                             `line 4: YAML gives a leading ! a meaning of its own; put the value in quotes`,
		"check: ! grep TODO x":                             "in quotes",
		"schedule: */5 * * * *":                            `in quotes, like "*/5 * * * *"`,
		"schedule: @daily":                                 "quote a value",
		"hide: *.txt":                                      "in quotes",
		"check: [ -f done ]":                               "shell test in quotes",
		"check:\n  - grep -q status: ok notes":             "must be put in quotes",
		"judge:\n  - Note: it is clear":                    "put it in quotes",
		"check:\n  -\n  - x":                               "empty entry",
		"max-iterations: 0x10":                             "not a whole number",
		"max-iterations: 1.5":                              "not a whole number",
		"max-iterations: abc":                              "not a whole number",
		"max-tokens: 99999999999999999999":                 "too large",
		"max-cost:":                                        "has no value",
		"max-cost: 1e3":                                    "not an amount",
		"build-time: 90":                                   "like 90s",
		"check:\n\u00a0\u00a0- x":                          "line 4: a no-break space",
		"setup:\u00a0make":                                 "line 3: a no-break space",
		"```yaml":                                          "Markdown fence",
		"judge: The fix for #12 is complete":               "line 3: judge: YAML drops everything from the # on; put the value in quotes",
		"judge: #12 is fixed":                              "from the # on",
		"manual:\n  - Lines that start with # are skipped": "line 4: manual: YAML drops",
		"judge: The fix\n  for #12 works":                  "from the # on",
		"name: Issue #7":                                   "from the # on",
		"check: grep -q 'a # b' notes":                     "from the # on",
		"check:\n  - run: x\n    expect: closed # 3":       "line 5: check.expect: YAML drops",
		"hide: [a]\nlock: take #2/":                        "from the # on",
		"agent: cmd:echo fixes #12":                        "from the # on",
		"kind: chat":                                       "choose from goal",
		"tz: Madrid":                                       "line 3: tz: there is no time zone",
	} {
		_, err := readLoop("\n---\n" + front + "\n---\nGo.")
		refused(t, front, err, want)
	}
	for text, want := range map[string]string{
		"---\nmax-cost: 5\nGo.":               "never end",
		"# Title\n---\nmax-cost: 5\n---\nGo.": "must come first",
		"max-cost: 5\ncheck: x\n\nGo.":        "must come first",
		"caf\xe9":                             "save it as UTF-8",
		strings.Repeat("x", maxFileSize+1):    "256 KiB",
	} {
		_, err := readLoop(text)
		refused(t, text, err, want)
	}
	_, err := LoadLoop(os.DevNull, spec.KindGoal)
	refused(t, os.DevNull, err, "not a regular file")
}

func TestRealCommentsAreAllowed(t *testing.T) {
	got, err := readLoop(`---
# above
agent: claude #codex
model: #opus
max-iterations: 3 #few
name: C#12
check: # all of them
  - grep -q "it's" notes # slow
  # between
judge: "The fix for #12 works" # quoted
manual: | # a block
  Look at #3
---
Go.`)
	want := spec.Defaults(spec.KindGoal)
	want.Agent, want.MaxIterations, want.Name, want.Text = "claude", 3, "C#12", "Go."
	want.Check = []spec.Command{{Run: `grep -q "it's" notes`}}
	want.Judge, want.Manual = []string{"The fix for #12 works"}, []string{"Look at #3"}
	same(t, got, err, want)
}

func TestFilesThatAreNoLoopFiles(t *testing.T) {
	const automation = "# Daily\nversion = 1\nid = \"triage\"\nprompt = \"Look\"\nrrule = \"FREQ=DAILY\"\n"
	for _, tc := range []struct{ name, text, want string }{
		{"automation.toml", automation, "TOML"},
		{"automation.md", automation, "TOML"},
		{"post.md", "+++\ntitle = 'x'\n+++\nGo.", "TOML"},
		{"task", `{"prompt": "Look"}`, "JSON"},
		{"task.txt", "on:\n  push:\n", "YAML"},
		{"spec.YML", "prompt: Look", "YAML"},
		{"run", "#!/bin/sh\ntrue", "source code"},
		{"main.go", "package main", "source code"},
		{"job", "<?xml version='1.0'?>", "markup"},
	} {
		_, err := parseLoop(tc.name, tc.text, spec.KindGoal)
		refused(t, tc.name, err, "looks like "+tc.want)
	}
	for _, text := range []string{
		"Goal: be fast\nContext: slow", "[WIP]\nFix it", "x = 1 must hold.\nFix it.", "<task>Go</task>", "---\n---\n" + automation,
	} {
		if _, err := readLoop(text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestEverySettingSurvivesALoopFile(t *testing.T) {
	for _, f := range spec.Fields(spec.AnyLoop) {
		want := spectest.With(t, spec.Defaults(spec.KindScheduled), f)
		got, err := readLoop(FormatLoop(want))
		same(t, got, err, want)
	}
}

func TestExportRoundTrips(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
	marks := strings.Split("a|1|.|-|---|...|:|,|=| |\n|\t|#|'|\"|\\|!|*|[|{|~|null|true|<<|é|\x1b", "|")
	awkward := rapid.SliceOfN(rapid.SampledFrom(marks), 1, 6)
	text := rapid.OneOf(rapid.StringN(1, 12, -1), rapid.Map(awkward, func(parts []string) string { return strings.Join(parts, "") }))
	rapid.Check(t, func(rt *rapid.T) {
		settings := spec.Defaults(rapid.SampledFrom([]spec.Kind{spec.KindGoal, spec.KindPipeline, spec.KindScheduled}).Draw(rt, "kind"))
		settings.Name, settings.Text = text.Draw(rt, "name"), "---\nname: text"
		settings.Setup = []string{text.Draw(rt, "setup"), "last"}
		settings.Check = []spec.Command{{Run: text.Draw(rt, "run")}, {Run: "x", About: text.Draw(rt, "about"), Parallel: true}}
		settings.MaxCost, settings.Silence = new(rapid.Float64Range(0, 1e30).Draw(rt, "cost")), new(spec.Duration(time.Minute))
		file := FormatLoop(settings)
		if got, err := readLoop(file); err != nil || !cmp.Equal(got, settings) {
			rt.Fatalf("%s\nreads back as %+v, %v", file, got, err)
		}
	})
}

func FuzzReadLoop(f *testing.F) {
	f.Add(cleanLoop)
	f.Add("---\ncheck: [a, {run: b}]\nsetup: |\n  c\n? name\n: 'd'\n---\nGo.")
	f.Fuzz(func(t *testing.T, text string) {
		settings, err := readLoop(text)
		if err != nil {
			return
		}
		file := FormatLoop(settings)
		if back, err := readLoop(file); len(file) <= maxFileSize && (err != nil || !cmp.Equal(back, settings)) {
			t.Fatalf("%q\nreads back as %+v, %v", file, back, err)
		}
	})
}

func TestTemplates(t *testing.T) {
	same(t, TemplateNames(), nil, []string{"dependency-check", "docs-drift", "nightly-review", "test-sweep"})
	for _, name := range TemplateNames() {
		settings, err := Template(name)
		same(t, settings.Kind, err, spec.KindScheduled)
		if _, err := calendar.Restore(settings.Schedule, time.UTC); err != nil || settings.Name == "" || settings.Text == "" {
			t.Errorf("%s is %+v, %v", name, settings, err)
		}
	}
	_, err := Template("review")
	refused(t, "review", err, "nightly-review")
}

func TestATaskListIsNotTakenForAGoal(t *testing.T) {
	for text, isList := range map[string]bool{
		"# Plan\n\n- [ ] Parse\n  as ISO has it\n- [ ] Print\n":           true,
		"\n---\ndescription: Tasks\n---\nIntro\n- [ ] T001 Parse\n":       true,
		"Intro\n### Task 1: Parse\n- [ ] Years\n":                         true,
		`{"userStories": [{"title": "Parse"}]}`:                           true,
		"Add weeks. It is done when:\n- [ ] They parse\n- [ ] They print": false,
		"---\n---\n- [ ] Parse\n- [ ] Print\n":                            false,
	} {
		_, err := LoadLoop(write(t, filepath.Join(t.TempDir(), "plan.md"), text), spec.KindGoal)
		if isList {
			refused(t, text, err, "is a task list; give it with tasks")
		} else if err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}
