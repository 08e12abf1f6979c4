package loop

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSharingChangesNoValue(t *testing.T) {
	build := func() (loops []Loop) {
		for _, locked := range [][]string{{"a", "b"}, {"a"}, {"a", "b"}, nil} {
			seen := []Visit{{Tree: "1", Passed: map[int]bool{1: len(locked) > 1}}, {Tree: "2"}}
			loops = append(loops, Loop{Path: "/bin", Goal: &Goal{Sealing: Sealing{Seal: Seal{Locked: locked}}, Seen: seen}})
		}
		return append(loops, Loop{Project: "/bin"})
	}
	var common Commons
	loops := build()
	for i := range loops {
		common.Share(&loops[i])
	}
	if diff := cmp.Diff(build(), loops); diff != "" {
		t.Error(diff)
	}
	if &loops[0].Goal.Seal.Locked[0] != &loops[2].Goal.Seal.Locked[0] {
		t.Error("two loops with the same patterns each hold their own")
	}
}
