package browser

import "testing"

func TestWaitingOutAnOutage(t *testing.T) {
	f := almanac(t)
	agent := "cmd:test -e " + f.Root + `/out/back || { echo "API Error: 529 Overloaded" >&2; exit 1; }; touch ok; echo All is well`
	f.Rondo(0, "schedule", "in 1s", "Look", "--agent", agent, "--writable", f.Root+"/out")
	f.Rondo(0, "until", "Ride", "--check", "test -e ok", "--agent", agent, "--writable", f.Root+"/out", "--detach")
	b := open(t, f)
	b.until(`document.querySelector("main").innerText.split("Waiting out an outage").length === 3`)
	b.see("Schedules stop at a restart")
	b.goTo("/loops/" + show(f, "ride").ID)
	b.see("The model service is not available")
	b.until(`person.control("Try now")`)
	b.goTo("/loops/" + show(f, "look").ID)
	b.see("is tried again at")
	f.Write("out/back", "")
	b.press("Try now")
	b.see("All is well")
	b.lose("Waiting out an outage")
}

func TestChoosingAFallback(t *testing.T) {
	f := almanac(t)
	const limited = `cmd:touch half; echo "You've hit your usage limit. Try again in 2 hours." >&2; exit 1`
	f.Rondo(0, "until", "Finish", "--check", "test -e rest", "--agent", limited, "--detach")
	b := open(t, f)
	b.see("Waiting for a usage limit")
	b.goTo("/loops/" + show(f, "finish").ID + "/edit")
	b.fill("Fallback agents, for a usage limit", "cmd:touch rest")
	b.press("Save")
	b.see("Ready for review")
	b.goTo("/loops/" + show(f, "finish").ID)
	b.see("cmd:touch rest (1)")
}
