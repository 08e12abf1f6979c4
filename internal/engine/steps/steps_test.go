package steps

import (
	"testing"

	"github.com/rondo/rondo/internal/loop"
)

func TestTheTableHasEveryKindOfStep(t *testing.T) {
	for _, p := range loop.StepKinds() {
		k, err := Of(p)
		if err != nil || (k.run != nil) != p.OnServer() || (k.describe != nil) == p.OnServer() {
			t.Errorf("%s needs run if it is for the server, and otherwise describe: %v", p, err)
		}
	}
	if len(kinds) != len(loop.StepKinds()) {
		t.Errorf("the table has %d kinds, and the rules %d", len(kinds), len(loop.StepKinds()))
	}
	if _, err := Of("dance"); err == nil {
		t.Error("an unknown kind was accepted")
	}
}
