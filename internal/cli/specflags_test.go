package cli

import (
	"testing"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/spec"
)

func TestEverySettingHasAFlag(t *testing.T) {
	a := &app{}
	for variety, cmd := range map[spec.Variety]*cobra.Command{
		spec.Goal: a.until(), spec.Pipeline: a.task(), spec.Task: a.schedule(), spec.Guard: a.keep(), spec.AnyLoop: a.edit(),
	} {
		for _, f := range spec.Fields(spec.AnyLoop) {
			want := f.Fits&variety != 0 && (!f.Is(spec.Positional) || variety == spec.AnyLoop)
			if got := cmd.Flag(f.Key) != nil; got != want {
				t.Errorf("%s has --%s: %t, want %t", cmd.Name(), f.Key, got, want)
			}
		}
	}
}
