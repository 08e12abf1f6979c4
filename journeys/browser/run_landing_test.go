package browser

import "testing"

func TestARunsChangesLandFromItsPage(t *testing.T) {
	f := almanac(t)
	f.Rondo(0, "schedule", "manual", "Update the notes", "--name", "notes", "--agent", "cmd:echo new > NOTES; echo Updated")
	f.Rondo(0, "run", "notes")

	b := open(t, f)
	b.goTo("/loops/" + show(f, "notes").ID + "/runs/1")
	b.see("Land it")
	b.press("Approve")
	b.see("Merged into")
	f.Sh("grep -q new NOTES")
	b.see("No test ran")
	b.press("Its run")
	b.see("Run 1")
	b.lose("Land it")
}
