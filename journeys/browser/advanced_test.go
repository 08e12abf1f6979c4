package browser

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSavingAFormChangesNothingElse(t *testing.T) {
	f := almanac(t)
	common := []string{
		"--copy", "local.env", "--copy", " two words ", "--writable", f.Root + "/out", "--allow", "mcp__a__b", "--allow", "mcp__c__d",
		"--silence", "3m", "--max-cost", "0.00001", "--max-tokens", "5000", "--setup", "true",
	}
	checks := []string{
		"--check", "bash tests/weeks.sh", "--about", "Weeks parse", "--expect", "^ok ", "--check", "true", "--check-timeout", "90s",
		"--hide", "tests/holdout/", "--lock", "README.md", "--unlock", "tests/expect.sh",
	}
	f.Sh(`printf '%s\n' local.env '*words*' >.git/info/exclude && touch local.env ' two words '`)
	loops := map[string][]string{
		"goal": append([]string{
			"until", "Faster", "--draft", "--minimize", "sh bench.sh", "--pick", `(\d+) `, "--target", "-5%", "--judge", "It is clear",
			"--if-red", "--folder", ".",
		}, checks...),
		"pipeline": append([]string{"task", "Split", "--draft", "--yes"}, checks...),
		"guard":    append([]string{"keep", "hourly"}, checks...),
		"task":     {"schedule", "hourly", "Look", "--no-memory", "--if", "true", "--catch-up"},
	}
	b := open(t, f)
	for name, args := range loops {
		f.Rondo(0, slices.Concat(args, common, []string{"--name", name})...)
		want := show(f, name)
		b.goTo("/loops/" + want.ID + "/edit")
		want.Spec.Name = "Renamed " + name
		b.fill("Name", want.Spec.Name)
		b.press("Save")
		b.until("document.title.includes(%s)", want.Spec.Name)
		if diff := cmp.Diff(want.Spec, show(f, want.ID).Spec); diff != "" {
			t.Errorf("saving the %s changed:\n%s", name, diff)
		}
	}
}

func TestWhatALoopCanReach(t *testing.T) {
	f := almanac(t)
	f.Sh("echo local.env >.git/info/exclude && echo 42 >local.env")
	f.Write("state/config.yaml", "agent: cmd:cp local.env answer; echo Copied\n")
	b := open(t, f)
	b.press("New goal loop")
	b.fill("Goal", "Answer")
	b.fill("Command", "grep 42 answer")
	b.press("Advanced")
	b.fill("Ignored files to copy in", "local.env")
	b.fill("Folders that it can write", "out")
	b.fill("Lock", "README.md")
	b.until(`person.control("Lock README.md")?.ariaPressed === "true" || document.querySelector(".tree").scrollIntoView()`)
	b.fill("Tools of other MCP servers", "mcp__a__b\n\nmcp__c__d\n")

	// An error opens the fold that its field is in.
	b.press("Advanced")
	b.press("Start")
	b.see(`Folders that it can write: "out" is not an absolute path`)
	b.fill("Folders that it can write", f.Root+"/out")
	b.press("Start")
	b.see("Ready for review")
	got := show(f, "answer").Spec
	want := [][]string{{"local.env"}, {f.Root + "/out"}, {"mcp__a__b", "mcp__c__d"}}
	if diff := cmp.Diff(want, [][]string{got.Copy, got.Writable, got.Allow}); diff != "" {
		t.Error(diff)
	}
}

func TestAGoalIsEnoughAndErrorsUseLabels(t *testing.T) {
	f := almanac(t)
	f.Write("state/config.yaml", "agent: cmd:true\n")
	b := open(t, f)
	b.press("New goal loop")
	b.fill("Goal", "Answer")
	// The list of files moves the buttons below it when it loads.
	b.until(`!!person.control("Lock README.md") || document.querySelector(".tree").scrollIntoView()`)
	b.press("Advanced")
	b.fill("Target", "5")
	b.press("Start")
	b.see("Target: needs a command to measure; add “Minimize” or “Maximize”")
	b.fill("Target", " ")
	b.press("Start")
	b.until("document.title.includes(%s)", "Answer")
}

func TestMakingAndEditingAGuard(t *testing.T) {
	f := almanac(t)
	b := open(t, f)
	b.press("New in almanac")
	b.press("Guard")
	b.fill("Name", "Green")
	b.fill("Schedule", "manual")
	b.fill("Command", "bash tests/calendar.sh")
	b.fill("Hide", "tests/holdout/")
	b.press("Save")
	b.press("Run Now")
	b.until(`document.querySelector("#run-1 .is-passed")`)

	b.press("Edit")
	b.press("Remove this row")
	b.press("Save")
	b.see("a guard needs at least one")
	b.press("Check")
	b.fill("Command", "test -e README.md")
	b.press("Save")
	b.see("Upcoming")
	got := show(f, "green").Spec
	if len(got.Check) != 1 || got.Check[0].Run != "test -e README.md" || !slices.Equal(got.Hide, []string{"tests/holdout/"}) {
		t.Errorf("saving gave %+v", got)
	}
}
