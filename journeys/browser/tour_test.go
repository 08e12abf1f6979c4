package browser

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/pool/temporaltest"
	"github.com/rondo/rondo/internal/rondotest"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/store"
)

// populate leaves a loop in each state that has a look of its own.
func populate(f rondotest.Fixture) {
	weeks := []string{
		"--check", "bash tests/calendar.sh", "--check", "bash tests/weeks.sh", "--check", "bash tests/holdout/years.sh",
		"--hide", "tests/holdout/", "--hide", "!tests/weeks.sh", "--hide", "!tests/calendar.sh",
		"--judge", "Errors name the year and the week", "--manual", "The new format reads well in the docs",
	}
	until := func(code int, goal string, flags ...string) {
		f.Rondo(code, append([]string{"until", goal}, flags...)...)
	}
	until(0, "Start a changelog", "--check", "test -f CHANGELOG.md")
	f.Rondo(0, "approve", "start-a-changelog")
	until(3, "Fix the leap second bug", "--check", "bash tests/weeks.sh", "--max-iterations", "2")
	until(4, "Accept two-digit years", "--check", "bash tests/weeks.sh")
	until(0, "Speed up the parser", "--check", "bash tests/calendar.sh", "--minimize", "sh bench.sh", "--target", "-25%")
	until(4, "Make parse_date accept ISO week dates, such as `2020-W53-5`. Refuse a week that the year does not have.",
		append(weeks, "--name", "Parse ISO week dates")...)
	until(0, "Accept ISO week dates in ranges, such as `2020-W52/2021-W02`.", append(weeks, "--name", "Week dates in ranges", "--detach")...)
	until(0, "Support ordinal dates", "--draft")
	f.Rondo(0, "prepare", "support-ordinal-dates", "--auto")
	until(0, "Drop the dependency on GNU date", "--check", "bash tests/weeks.sh", "--manual", "It works on macOS", "--queue")
	until(0, "Parse durations", "--draft")
	f.Rondo(4, "task", "Translate the error messages")
	f.Rondo(0, "schedule", "weekdays 9:00", "Read what landed since you last looked; point out anything risky or untested.",
		"--name", "Morning review", "--tz", "Europe/Madrid")
	f.Rondo(0, "run", "morning-review")
	f.Rondo(0, "run", "morning-review")
	f.Rondo(0, "schedule", "weekly mon 7:00", "Ask the registry for newer versions.", "--name", "Dependency check")
	f.Rondo(1, "run", "dependency-check")
	f.Rondo(0, "keep", "--check", "bash tests/calendar.sh", "manual", "--name", "Keep the tests green")
}

// spend writes a fortnight's spend, which a scripted agent cannot report.
func spend(t *testing.T, f rondotest.Fixture) {
	records, err := store.Open(t.Context(), home.At(f.Home).Database())
	if err != nil {
		t.Fatal(err)
	}
	defer records.Close()
	if err := records.Write(func(tx *store.Tx) {
		for ago, cost := range []float64{3.42, 7.9, 5.1, 0, 0.6, 9.35, 4.2, 6.8, 2.3, 3.9, 0, 0.4, 5.5, 1.8} {
			tx.AddSpend(time.Now().AddDate(0, 0, -ago), spec.Usage{CostUSD: cost})
		}
	}); err != nil {
		t.Fatal(err)
	}
}

// TestEveryPage holds each page to axe-core, in both themes and on a phone.
// With RONDO_TEST_SHOTS set to a folder, it leaves a picture of each there.
func TestEveryPage(t *testing.T) {
	axe, f := axeCore(t), almanac(t)
	spend(t, f)
	b := open(t, f)
	audit := func(name string) { t.Helper(); b.audit(name, axe) }
	b.see("Start a loop, and walk away")
	audit("welcome")

	populate(f)
	b.goTo("/chats/new")
	audit("new-chat")
	b.fill("Message", "What does parse_date accept?")
	b.press("Start chat")
	b.see("Anything else fails")
	for _, step := range [][2]string{{"/loop 5m is CI green yet?", "3 of 4"}, {"Then clean up the old branch", "git branch -D"}} {
		b.fill("Message", step[0])
		b.press("Send")
		b.see(step[1])
	}
	audit("chat")

	at := func(name string) string { return "/loops/" + show(f, name).ID }
	for _, p := range []struct{ name, path, text string }{
		{"running", at("week-dates-in-ranges"), "Edit tests/weeks.sh"},
		{"home", "/", "Needs you"},
		{"board", "/board", "Iteration 3/10"},
		{"project", "/project?project=" + f.Project, "Chats"},
		{"new-goal", "/new", "Done when"},
		{"prepared", at("support-ordinal-dates"), "Read summary"},
		{"setup", at("week-dates-in-ranges") + "/edit", "Pause to edit"},
		{"transcript", at("week-dates-in-ranges") + "/steps/build-3", "ISO year"},
		{"question", at("accept-two-digit-years"), "Resume with this answer"},
		{"halted", at("fix-the-leap-second-bug"), "Out of iterations"},
		{"plan", at("translate-the-error-messages"), "Approve the plan"},
		{"sign-off", at("parse-iso-week-dates"), "Locked file edited"},
		{"changes", at("parse-iso-week-dates") + "/changes", "from_week"},
		{"history", at("parse-iso-week-dates") + "/history", "Ready for review"},
		{"attempts", at("speed-up-the-parser"), "Dropped"},
		{"done", at("start-a-changelog"), "Summary of the work"},
		{"schedule", at("morning-review"), "Run 2"},
		{"failed-schedule", at("dependency-check"), "Dismiss"},
		{"edit-schedule", at("morning-review") + "/edit", "09:00"},
		{"run", at("morning-review") + "/runs/2", "nothing in it is risky"},
		{"memory", at("morning-review") + "/memory", "Restore"},
		{"settings", "/settings", "scripted"},
		{"workers", "/workers", "No worker has reported"},
		{"nowhere", "/loops/nowhere", "no loop called"},
	} {
		b.goTo(p.path)
		b.until("document.body.textContent.includes(%s)", p.text)
		audit(p.name)
	}
	b.goTo(at("morning-review") + "/edit")
	b.press("Advanced")
	audit("advanced")
	b.goTo(at("keep-the-tests-green") + "/edit")
	audit("guard")
	b.press("New in almanac")
	audit("menu")
	b.keys("k", chromedp.ModifierCtrl)
	b.until(`document.querySelector("#finder a")`)
	audit("finder")
	eval[bool](b, "localStorage.clear(), true")
	b.goTo("/")
	b.see("Sign in from your terminal")
	audit("signed-out")
}

func TestWorkersPage(t *testing.T) {
	axe, f := axeCore(t), almanac(t)
	f.Write("state/config.yaml", "agent: cmd:sleep 600\n"+temporaltest.Start(t).Config())
	b := open(t, f)
	worker := f.Command("rondo", "worker", "--name", "build-1", "--slots", "3")
	worker.Env = append([]string{"RONDO_SERVER=" + b.base}, f.Env...)
	b.must(worker.Start())
	t.Cleanup(func() { _ = errors.Join(worker.Process.Kill(), worker.Wait()) })
	f.Rondo(0, "until", "Try it on a Mac", "--check", "false", "--pool", "macos", "--detach")
	f.Rondo(0, "until", "Take a long time", "--check", "false", "--detach")

	b.press("Workers")
	b.see("Waiting for a worker")
	b.see("1 of 3 slots busy")
	b.audit("busy-workers", axe)
	f.Rondo(0, "schedule", "manual", "Look", "--pool", "macos")
	b.goTo("/loops/" + show(f, "look").ID)
	b.press("Run Now")
	b.until(`document.querySelector("#run-1")?.innerText.includes("Waiting for a worker")`)
	b.goTo("/loops/" + show(f, "take-a-long-time").ID)
	f.Rondo(0, "stop", "take-a-long-time")
	b.see("on build-1")
}

func axeCore(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("it is about looks, and slow")
	}
	source, err := os.ReadFile(os.Getenv("RONDO_TEST_AXE"))
	if err != nil {
		machinetest.Lacks(t, "axe-core is not installed; set RONDO_TEST_AXE to the path of its axe.min.js")
	}
	return string(source)
}

const seriousViolations = `axe.run({resultTypes: ["violations"], preload: false}).then((found) => found.violations
	.filter((v) => ["serious", "critical"].includes(v.impact))
	.flatMap((v) => v.nodes.slice(0, 3).map((n) => v.id + " at " + n.target + ": " + n.failureSummary)))`

func (b tab) audit(name, axe string) {
	b.t.Helper()
	if !eval[bool](b, `"axe" in window`) {
		eval[bool](b, axe+";true")
	}
	for _, look := range []struct {
		name, theme   string
		width, height int64
	}{{"phone", "light", 390, 844}, {"dark", "dark", 1360, 860}, {"light", "light", 1360, 860}} {
		b.resize(look.width, look.height)
		b.look(look.theme)
		eval[bool](b, "person.whole()")
		if dir := os.Getenv("RONDO_TEST_SHOTS"); dir != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
			b.must(err)
			b.must(os.WriteFile(filepath.Join(dir, name+"-"+look.name+".png"), picture, 0o644))
		}
		if found := eval[[]string](b, seriousViolations); len(found) > 0 {
			b.t.Errorf("%s, %s:\n%s", name, look.name, strings.Join(found, "\n"))
		}
		if eval[bool](b, `[document.documentElement, document.querySelector("main")].some((el) => el.scrollWidth > el.clientWidth)`) {
			b.t.Errorf("%s, %s: the page is wider than the window", name, look.name)
		}
	}
}
