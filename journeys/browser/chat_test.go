package browser

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func startChat(t *testing.T, message string) tab {
	b := open(t, almanac(t))
	b.goTo("/chats/new")
	b.fill("Message", message)
	b.press("Start chat")
	b.until(`document.querySelector("#message")`)
	return b
}

// clickInPlace clicks without first scrolling to the element, as press does.
func (b tab) clickInPlace(selector string) {
	b.t.Helper()
	at := eval[[2]float64](b, `(box => [box.x + box.width / 2, box.y + box.height / 2])(
		document.querySelector(%s).getBoundingClientRect())`, selector)
	b.must(chromedp.Do(b.ctx, chromedp.MouseClickXY(at[0], at[1])))
}

func TestTypingStraightAfterEnter(t *testing.T) {
	b := startChat(t, "")
	// The link is slow: no message gets through until the test lets it.
	eval[bool](b, `(fast => {
		const gate = new Promise((open) => (window.openGate = open));
		window.fetch = (url, options) => (url.endsWith("/send") ? gate.then(() => fast(url, options)) : fast(url, options));
		return true;
	})(fetch)`)
	b.fill("Message", "one")
	b.keys(kb.Enter + "two" + kb.Enter + "/loop 1s x" + kb.Enter + "three")
	eval[bool](b, `openGate(), true`)
	b.until(`[...document.querySelectorAll(".said:not(.unsent)")].map((p) => p.innerText).join() === "one,two"`)
	b.see("from 30s to 1d")
	b.until(`person.field("Message").value.trim().split(/\n+/).join() === "/loop 1s x,three"`)
}

func TestScrollingAChat(t *testing.T) {
	b := startChat(t, "Tell it at length")
	b.see("The end.")
	b.see("The beginning.")
	b.fill("Message", "/loop 5m is CI green yet?")
	b.keys(kb.Enter)
	b.see("3 of 4")
	b.lose("Working")

	const top = `document.querySelector("main").scrollTop`
	eval[int](b, top+` = 300`)
	b.clickInPlace("#panel-switch")
	b.lose("Cadence")
	b.clickInPlace("#message textarea")
	b.keys("Please clean up")
	if at := eval[int](b, top); at != 300 {
		t.Errorf("the switch and the keys moved the page from 300 to %d", at)
	}
	b.keys(kb.Enter)
	b.until(`(box => box?.top > 0 && box.bottom < document.querySelector("#dock").getBoundingClientRect().top)(
		person.control("Allow")?.getBoundingClientRect())`)
	b.press("Allow")
	b.see("Deleted old-parser.")

	b.fill("Message", "Again at length")
	b.keys(kb.Enter)
	b.press("Earlier")
	b.see("Latest")
	b.see("The beginning.")
	b.fill("Message", "From back here")
	b.keys(kb.Enter)
	b.lose("Latest")
	b.see("From back here")
}

func TestALoopsStatusAndItsCard(t *testing.T) {
	b := startChat(t, "/loop 5m is CI green yet?")
	b.see("3 of 4")
	b.press("Background tasks")
	b.until(`/next tick in 4m\d\ds/.test(document.querySelector(".compact").innerText)`)
	b.clickInPlace("[data-show-tasks]")
	b.see("Cadence")

	// The turn goes on after "Stop loop", and Ctrl+Enter decides nothing without a reason.
	b.fill("Message", "Please clean up")
	b.keys(kb.Enter)
	b.see("Ctrl+Enter refuses")
	b.until(`person.select("Your words")`)
	b.keys(kb.Enter, chromedp.ModifierCtrl)
	b.press("Stop loop")
	b.see("Loop ended")
	b.fill("Your words", "It is still in use")
	b.keys(kb.Enter, chromedp.ModifierCtrl)
	b.see("Reason: It is still in use")
	b.see("Left it alone.")
}
