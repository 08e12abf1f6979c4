package cli

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/spec"
)

// Help lists only the groups that it knows.
func TestEverySettingIsInAGroup(t *testing.T) {
	for _, f := range spec.Fields(spec.AnyLoop) {
		if !slices.Contains(spec.Groups(), f.Group) {
			t.Errorf("%s has the group %q", f.Key, f.Group)
		}
	}
}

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
