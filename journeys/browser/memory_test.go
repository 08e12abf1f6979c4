package browser

import (
	"testing"

	"github.com/rondo/rondo/internal/engine"
)

func TestMemoryKeepsItsLinesApart(t *testing.T) {
	d := almanac(t)
	d.Rondo(0, "schedule", "manual", "Note", "--agent", "cmd:echo - Theirs >>.rondo/MEMORY.md; echo Noted")
	b := open(t, d)
	b.goTo("/loops/" + show(d, "note").ID + "/memory")
	b.fill("Memory", "\n- Mine")
	b.press("Save")
	b.see("Version 1")
	d.Rondo(0, "run", "note")
	b.holds("Memory", "\n- Mine\n- Theirs\n")

	b.lose("Saved")
	b.press("Save")
	b.see("Saved")
	var got engine.Memory
	d.JSON(&got, 0, "memory", "show", "note")
	if got.Number != 2 {
		t.Errorf("saving with no change made version %d", got.Number)
	}

	b.fill("Memory", " ")
	b.press("Save")
	b.press("Restore version 2")
	b.holds("Memory", "\n- Mine\n- Theirs\n")

	d.Rondo(0, "edit", "note", "--agent", "cmd:true >.rondo/MEMORY.md; echo Emptied")
	d.Rondo(0, "run", "note")
	b.press("Runs")
	b.press("Restore version 4")
	b.lose("The memory is empty now")
}
