package browser

import "testing"

func TestARedGuard(t *testing.T) {
	d := almanac(t)
	d.Rondo(0, "keep", "--check", "! ls broken", "manual", "--name", "green", "--agent", "cmd:rm broken; echo Mended")
	d.Rondo(0, "run", "green")
	const idle = "git commit -q --allow-empty -m Idle"
	d.Sh(idle + " && touch broken && git add broken && git commit -qm 'Break it' --author 'Ann <ann@example.com>'")
	d.Rondo(0, "run", "green")
	d.Sh(idle)
	d.Rondo(0, "run", "green")

	b := open(t, d)
	b.goTo("/loops/" + show(d, "green").ID)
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
