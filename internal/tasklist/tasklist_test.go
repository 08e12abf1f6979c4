package tasklist

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func parse(t *testing.T, name, text string) List {
	t.Helper()
	l, err := Parse(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// summary gives each task as "ID [x] Title <- dependencies", and then those that are left.
func summary(l List) []string {
	var lines []string
	for _, t := range l.Tasks {
		line := t.ID + " " + t.Title
		if t.Done {
			line = t.ID + " [x] " + t.Title
		}
		if len(t.After) > 0 {
			line += " <- " + strings.Join(t.After, " ")
		}
		lines = append(lines, line)
	}
	for _, t := range l.Left {
		lines = append(lines, "left: "+t.Title)
	}
	return lines
}

// samples has a list in each format, with what makes that format hard to read.
var samples = []struct {
	name, text string
	format     Format
	want       []string
}{
	{"PLAN.md", "# Wochen für alle 🗓\n\n- [ ] Parse weeks\n  - [ ] Week 53\n*\u00a0[X] Name the days\n\n```\n- [ ] An example\n```\n\n" +
		"<!--\n- [ ] Put aside\n-->\n\n1. Later\n   1. [] Print `**weeks**`\n   2. [-] Print moons\n\n- [x](a-link)\n- [ ]\n",
		Checklist, []string{"1 Parse weeks", "2 [x] Name the days <- 1", "3 Print `**weeks**` <- 2", "left: Print moons"}},
	{"specs/001/tasks.md", `
---
description: "Tasks for weeks"
---
## Phase 1: Setup
- [x] T001 Make the package
- [ ] **T002** [P] Add the linter
- [ ] T003 [P] [US1] Add CI
## Phase 2: Weeks
### Tests
- [ ] T004 [P] [US1] Test parsing
### Code
- [ ] T005 [P] [US1] Test printing
- [ ] T006 [P] Parse (depends on T002-T004)
- [ ] T007 Document (depends on T008)
- [ ] T008 Print
## Checklist
- [ ] Every story has tests
`, SpecKit, []string{
		"T001 [x] Make the package", "T002 Add the linter <- T001", "T003 Add CI <- T001", "T004 Test parsing <- T002 T003",
		"T005 Test printing <- T002 T003", "T006 Parse <- T002 T003 T004", "T008 Print <- T004 T005 T006", "T007 Document <- T008",
		"left: Every story has tests",
	}},
	{".kiro/specs/weeks/tasks.md", `# Implementation Plan
- [ ] 1. Make the package
  - _Requirements: 1.1_
- [ ] 2. Parse
  - [x] 2.1 Years
  - [-] 2.2 Weeks
  - [ ]* 2.3 Fuzz it
- [ ] 3. Print
- [` + "\u00a0" + `] 3.1 Long form
- [ ]\* 4. Polish
- [ ] 4.1 Colours
- [ ] 5. Release
  - [ ]* 5.1 Announce it
`, Kiro, []string{
		"1 Make the package", "2.1 [x] Years <- 1", "2.2 Weeks <- 2.1", "3.1 Long form <- 2.2", "5 Release <- 3.1",
		"left: Fuzz it", "left: Colours", "left: Announce it",
	}},
	{"docs/plans/weeks.md", "# Weeks\n## Validation Commands\n- `go test ./...`\n### Task 1: Parse\n- [x] Years\n" +
		"### Iteration 2: Print\n- [x] Short\n#### Then\n- [ ] Long\n## Afterwards\n- [ ] Tell people\n",
		Ralphex, []string{"1 [x] Parse", "2 Print <- 1", "left: Tell people"}},
	{".ralph/fix_plan.md", "# Future of weeks\n## High Priority\n- [ ] Parse\n## Low Priority\n- [ ] Print\n" +
		"## Nice to Have\n### Looks\n- [ ] Colours\n## Completed\n- [x] Start\n",
		FixPlan, []string{"1 Parse", "2 Print <- 1", "4 [x] Start <- 2", "left: Colours"}},
	{"prd.json", `{"userStories": [
  {"id": "US-2", "title": "Print", "priority": 10, "passes" :false},
  {"id": "US-1", "title": "Parse", "priority": 2, "acceptanceCriteria": ["Week 53", {"text": "Week 1", "passes": false}]}
]}`, PRD, []string{"US-1 Parse", "US-2 Print <- US-1"}},
	{"independent.json", `{"userStories": [{"id": 1, "title": "Release", "dependsOn": [3], "passes": false},
{"id": 2, "title": "Parse", "passes": true}, {"id": 3, "title": "Print", "dependsOn": []}]}`,
		PRD, []string{"3 Print", "1 Release <- 3", "2 [x] Parse"}},
}

func TestFormats(t *testing.T) {
	for _, s := range samples {
		l := parse(t, s.name, s.text)
		if diff := cmp.Diff(s.want, summary(l)); diff != "" || l.Format != s.format {
			t.Errorf("%s was read as %s (-want +got):\n%s", s.name, l.Format, diff)
		}
	}
}

func TestATaskHoldsWhatIsNestedUnderIt(t *testing.T) {
	l := parse(t, "PLAN.md", "# Plan\n\n- [ ] **Parse** weeks\n  As ISO 8601 has them.\n  - [x] Week 53\n- [ ] Print weeks\n\nThat is all.\n")
	want := []Task{
		{
			ID: "1", Title: "Parse weeks", Text: "**Parse** weeks\nAs ISO 8601 has them.\n- [ ] Week 53", Section: "Plan",
			Criteria: []string{"Week 53"}, Line: 3,
		},
		{ID: "2", Title: "Print weeks", Text: "Print weeks", Section: "Plan", After: []string{"1"}, Line: 6},
	}
	if diff := cmp.Diff(want, l.Tasks, exported); diff != "" {
		t.Error(diff)
	}
}

func TestValidationCommands(t *testing.T) {
	l := parse(t, "plan.md", "## Validation Commands\n- `make test`\n- Lint: `make lint` must be clean\n- Ask `someone`\n\n"+
		"```sh\n# Build\n$ go build \\\n./...\ngo vet\n```\n```\ncd web\nnpm test\n```\n### Task 1: Parse\n- [ ] `rm it`\n")
	want := []string{"make test", "make lint", "go build ./...", "go vet", "set -e\ncd web\nnpm test"}
	if !slices.Equal(l.Checks, want) {
		t.Errorf("the checks are %q", l.Checks)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"# Plan\n- Parse\n```\n- [ ] Print\n```\n":                       `PLAN has no tasks; start each with "- [ ]"`,
		"- [ ]* 1. Parse\n":                                              "only tasks that are marked as optional",
		"- [ ] T1 Parse (depends on T2)\n- [ ] T2 Print (depends on T1)": "line 1: T1 depends on T2, which depends on T1; remove",
		"- [ ] T1 Parse (depends on T1)\n":                               "line 1: T1 depends on T1; remove",
		"- [ ] T1 Parse\n- [ ] T2 Print (depends on T9)\n":               `line 2: T2 depends on "T9", which is not in the list`,
		strings.Repeat("- [ ] Parse\n", MaxTasks+1):                      "has 501 tasks, and a list may have 500",
		strings.Repeat("x", MaxSize+1):                                   "larger than 1 MiB",
		strings.Repeat(">", 5000) + "- [ ] Parse":                        "line 1 is nested too deeply",
		"PK\x03\x04\x00":                                                 "not a text file",
		`{"phases": []}`:                                                 `list them under "userStories"`,
		`{"userStories": [`:                                              "not valid JSON: line 1",
		`{"userStories": ` + strings.Repeat("[", MaxSize-100):            "too many values",
		`{"userStories": [null]}`:                                        `has no "title"`,
		`{"userStories": ["Parse"]}`:                                     "must be an object",
		`{"userStories": [{"title": "Parse", "passes": "no"}]}`:          `"passes" cannot hold this string`,
	} {
		if _, err := Parse("PLAN", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %v, want %q", text, err, want)
		}
	}
}

func TestTheLongestListHasDistinctIDs(t *testing.T) {
	ids := map[string]bool{}
	for _, task := range parse(t, "tasks.md", strings.Repeat("- [ ] T1 Parse\n", MaxTasks)).Tasks {
		ids[task.ID] = true
	}
	if len(ids) != MaxTasks {
		t.Errorf("%d IDs", len(ids))
	}
}

func TestTasksAreKnownAgainAfterAnEdit(t *testing.T) {
	boxes := func(titles ...string) List { return parse(t, "PLAN.md", "- [ ] "+strings.Join(titles, "\n- [ ] ")) }
	for _, c := range []struct {
		before, after List
		want          string
	}{
		{boxes("Parse", "Print"), boxes("Start", "Print", "Parse"), "[3 Start 2 Print <- 3 1 Parse <- 2]"},
		{boxes("Parse", "Print"), boxes("Print"), "[2 Print]"},
		{boxes("Parse the weeks"), boxes("Parse the ISO weeks"), "[1 Parse the ISO weeks]"},
		{boxes("Add tests for login"), boxes("Add tests for logout"), "[2 Add tests for logout]"},
		{boxes("T1 Parse", "T2 Print"), boxes("T1 Start", "T2 Parse", "T3 Print"), "[T1-2 Start T1 Parse <- T1-2 T2 Print <- T1]"},
		{boxes("Tidy\n  the parser", "Tidy\n  the printer"), boxes("Tidy\n  the printer"), "[2 Tidy]"},
		{parse(t, "PLAN.md", "- [x] Parse weeks"), boxes("Parse weeks faster"), "[2 Parse weeks faster]"},
	} {
		if got := fmt.Sprint(summary(c.after.WithIDsOf(c.before.Tasks))); got != c.want {
			t.Errorf("after %s: got %s, want %s", summary(c.before), got, c.want)
		}
	}
}
