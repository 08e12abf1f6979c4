package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// BuiltBy says who built which iterations, as in "claude (1 to 3), codex (3)". It is empty if the loop's own agent built all.
func BuiltBy(builders []loop.Builder, own string) string {
	if !slices.ContainsFunc(builders, func(b loop.Builder) bool { return b.Agent != own }) {
		return ""
	}
	var stretches []string
	for i, first := 0, 0; i < len(builders); i++ {
		b := builders[i]
		if i+1 < len(builders) && builders[i+1].Agent == b.Agent {
			continue
		}
		span := fmt.Sprint(b.Iteration)
		if i > first {
			span = fmt.Sprint(builders[first].Iteration, " to ", span)
		}
		stretches = append(stretches, fmt.Sprintf("%s (%s)", spec.Profile{Agent: b.Agent}.Who(), span))
		first = i + 1
	}
	return text.Clip(strings.Join(stretches, ", "), 500)
}
