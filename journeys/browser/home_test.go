package browser

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// lists waits until the section of Home with a title has a text.
func (b tab) lists(title, text string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll("main section")].find((s) => s.innerText.startsWith(%s))?.innerText.includes(%s)`, title, text)
}

func TestHomeSaysWhyNothingMoves(t *testing.T) {
	f := almanac(t)
	f.Rondo(0, "until", "Start a changelog", "--check", "test -f CHANGELOG.md")
	f.Rondo(0, "until", "Next", "--check", "false", "--queue")
	f.Rondo(0, "until", "Some day", "--draft")
	f.Rondo(0, "schedule", "hourly", "Ask the registry", "--name", "versions")
	for range 3 {
		f.Rondo(1, "run", "versions")
	}
	b := open(t, f)
	b.lists("Drafts", "Some day")
	b.lists("Up next", "Auto mode is off")
	b.goTo("/settings")
	b.fill("Waiting for you, at most", "1")
	b.press("Start queued loops as slots free up")
	b.press("Save")
	b.see("Saved")
	b.goTo("/")
	b.lists("Up next", "when fewer loops wait for your review")

	b.goTo("/loops/" + show(f, "versions").ID)
	b.press("Dismiss")
	b.lose("Dismiss")
	b.see("Paused after 3 failures in a row")
	b.goTo("/")
	b.lists("Drafts", "Paused after 3 failures in a row")

	// The scripted agent never decides on a next tick.
	b.goTo("/chats/new")
	b.press("Start chat")
	b.until(`person.control("Send")`)
	b.fill("Message", "/loop is CI green yet?")
	b.keys(kb.Enter)
	b.see("made no decision")
	b.goTo("/")
	b.lists("Needs you", "made no decision")
}

func TestHomeShowsEachFinding(t *testing.T) {
	f := almanac(t)
	agent := f.Write("finder.sh", `echo >>`+f.Root+`/out/count
rondo tool report '{"outcome":"attention","summary":"Found **risk '$(wc -l <`+f.Root+`/out/count)'**"}'`)
	f.Rondo(0, "schedule", "manual", "Look", "--agent", "cmd:sh "+agent, "--writable", f.Root+"/out")
	f.Rondo(0, "run", "look")
	f.Rondo(0, "run", "look")
	b := open(t, f)
	b.until(`[...document.querySelectorAll(".alert strong")].map((el) => el.innerText).sort().join() === "risk 1,risk 2"`)
	b.press("Open run 1")
	b.lists("Summary", "risk 1")
}
