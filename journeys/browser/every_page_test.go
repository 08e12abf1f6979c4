package browser

import (
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/rondo/rondo/internal/loop"
)

func TestEightTabsOnOneAddress(t *testing.T) {
	f := almanac(t)
	tabs := []tab{open(t, f)}
	for range 7 {
		tabs = append(tabs, tabs[0].newTab())
	}
	for _, b := range tabs {
		b.goTo("/")
		b.see("Start a loop")
		// A request that waits for the cache's lock, or for a connection, is held back for 20 seconds or more.
		if eval[bool](b, `performance.getEntries().some((entry) => entry.requestStart - entry.fetchStart > 10_000)`) {
			t.Fatal("the browser held a request back")
		}
	}
	f.Rondo(0, "until", "Seen by all", "--draft")
	for _, b := range tabs {
		b.see("Seen by all")
	}
}

func TestADoubleClickActsOnce(t *testing.T) {
	f := almanac(t)
	f.Rondo(0, "schedule", "manual", "Wait", "--agent", "cmd:sleep 600")
	b := open(t, f)
	b.goTo("/loops/" + show(f, "wait").ID)
	b.press("Run Now")
	b.press("Stop Run")
	b.until(`person.aim("Run Now")`)
	eval[bool](b, `addEventListener("submit", () => (person.submitted = true)), true`)
	b.clickAgain()
	if eval[bool](b, "!!person.submitted") {
		t.Error("the second click started a run")
	}
}

func TestALoopDoesNotStartWithoutUnsavedEdits(t *testing.T) {
	f := almanac(t)
	for _, name := range []string{"first", "second"} {
		f.Rondo(0, "until", "Start a changelog", "--name", name, "--check", "test -f CHANGELOG.md", "--queue")
	}
	b := open(t, f)
	b.goTo("/loops/" + show(f, "first").ID)
	b.fill("Hide", "tests/holdout/")
	b.press("Start anyway")
	b.press("Go back to it")
	if got := show(f, "first").State; got != loop.Queued {
		t.Fatalf("with an edit unsaved, the loop is %s", got)
	}
	b.press("Save")
	b.lose("Discard changes")
	b.press("Start anyway")
	b.see("Ready for review")
	if got := show(f, "first").Hidden; !slices.Contains(got, "/tests/holdout/") {
		t.Errorf("it hid %q", got)
	}

	b.goTo("/loops/" + show(f, "second").ID)
	b.fill("Iterations", "3")
	f.Rondo(0, "run", "second")
	b.see("This loop does not use your changes")
	b.press("Show them")
	b.holds("Iterations", "3")
}

func TestAUsedLinkSaysSo(t *testing.T) {
	f := almanac(t)
	b := open(t, f)
	eval[bool](b, "localStorage.clear(), true")
	b.must(chromedp.Do(b.ctx, chromedp.Navigate(b.base+"/sign-in?code=used")))
	b.until(`performance.getEntriesByName(location.href, "resource").length`)
	eval[bool](b, "person.whole()")
	if !eval[bool](b, `person.sees("This link has been used")`) {
		t.Error("the page lost its explanation")
	}
}

func TestNotesOfAStartAndAChangeOfMode(t *testing.T) {
	f := almanac(t)
	f.Write("state/config.yaml", "agent: cmd:chmod +x bench.sh; echo Done\n")
	f.Sh("echo uncommitted >>README.md")
	b := open(t, f)
	b.press("New goal loop")
	b.fill("Goal", "Make it run")
	b.fill("Command", "test -x bench.sh")
	b.press("Start")
	b.until(`document.querySelector("#toast:has(.warning):not(:has(.problem))")?.innerText.includes("uncommitted")`)
	b.see("It is now executable")
}

func TestAChatOnAPhone(t *testing.T) {
	f := almanac(t)
	b := open(t, f)
	b.resize(390, 844)
	b.goTo("/chats/new")
	b.fill("Message", "List the forms as a table")
	b.press("Start chat")
	b.see("rondo: list_loops")
	b.until(`(table => table?.scrollWidth > table?.clientWidth && table.tabIndex === 0)(document.querySelector(".prose table"))`)
	b.lose("LOOP_NEXT")

	b.press("More actions")
	b.press("Close")
	b.see("This chat is closed")
	b.press("More actions")
	b.press("Archive")
	b.see("This chat is archived")
	b.keys("k", chromedp.ModifierCtrl)
	b.see("Archived · almanac")
}

func TestOnlyInstalledAgentsAreOffered(t *testing.T) {
	b := open(t, almanac(t))
	b.goTo("/new")
	b.until(`[...document.querySelector("[name=agent]").options].map((option) => option.value).join() === ",scripted"`)
}
