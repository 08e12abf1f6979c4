package browser

import "testing"

func TestARedGuard(t *testing.T) {
	f := almanac(t)
	f.Rondo(0, "keep", "--check", "! ls broken", "manual", "--name", "green", "--agent", "cmd:rm broken; echo Mended")
	f.Rondo(0, "run", "green")
	const idle = "git commit -q --allow-empty -m Idle"
	f.Sh(idle + " && touch broken && git add broken && git commit -qm 'Break it' --author 'Ann <ann@example.com>'")
	f.Rondo(0, "run", "green")
	f.Sh(idle)
	f.Rondo(0, "run", "green")

	b := open(t, f)
	b.goTo("/loops/" + show(f, "green").ID)
	b.until(`document.querySelector("#run-3 .is-failed")`)
	b.press("Open run 2")
	// The search ended on a commit that passed.
	b.until(`document.querySelector(".transcript .is-failed") && !document.querySelector(".transcript .is-passed")`)
	b.until(`/Break it\s+Its author\s+Ann/.test(document.querySelector(".rail").innerText)`)
	b.press("Repair green 2")
	b.press("Start anyway")
	b.press("Approve")
	b.until(`document.querySelector(".tone-landed")`)
	b.press("Its guard")
	b.see("Keeps green")
	b.goTo("/")
	b.see("Nothing needs you")
}
