package browser

import (
	"testing"

	"github.com/rondo/rondo/internal/ops"
)

func TestMemoryKeepsItsLinesApart(t *testing.T) {
	f := almanac(t)
	f.Rondo(0, "schedule", "manual", "Note", "--agent", "cmd:echo - Theirs >>.rondo/MEMORY.md; echo Noted")
	b := open(t, f)
	b.goTo("/loops/" + show(f, "note").ID + "/memory")
	b.fill("Memory", "\n- Mine")
	b.press("Save")
	b.see("Version 1")
	f.Rondo(0, "run", "note")
	b.holds("Memory", "\n- Mine\n- Theirs\n")

	b.lose("Saved")
	b.press("Save")
	b.see("Saved")
	var got ops.Memory
	f.JSON(&got, 0, "memory", "show", "note")
	if got.Number != 2 {
		t.Errorf("saving with no change made version %d", got.Number)
	}

	b.fill("Memory", " ")
	b.press("Save")
	b.press("Restore version 2")
	b.holds("Memory", "\n- Mine\n- Theirs\n")

	f.Rondo(0, "edit", "note", "--agent", "cmd:true >.rondo/MEMORY.md; echo Emptied")
	f.Rondo(0, "run", "note")
	b.press("Runs")
	b.press("Restore version 4")
	b.lose("The memory is empty now")
}
