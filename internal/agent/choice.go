package agent

import (
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// Choose checks a profile against the models on offer. It returns a *Failure
// that lists the valid choices, for no other model or effort is ever used.
func Choose(p spec.Profile, models []Model) error {
	var ids, efforts []string
	for _, m := range models {
		ids = append(ids, m.ID)
		if m.ID == p.Model || p.Model == "" && m.Default {
			efforts = m.Efforts
		}
	}
	if p.Model != "" && !slices.Contains(ids, p.Model) {
		return Unavailable("model", p.Model, ids)
	}
	if p.Effort != "" && !slices.Contains(efforts, p.Effort) {
		return Unavailable("effort", p.Effort, efforts)
	}
	return nil
}

// Unavailable reports a model or effort that the agent does not offer.
func Unavailable(what, wanted string, choices []string) *Failure {
	f := Fail(loop.EndUnavailable, "%s %q is not available; choose from %s", what, wanted, strings.Join(choices, ", "))
	if len(choices) == 0 {
		f = Fail(loop.EndUnavailable, "%s %q is not available: the agent offers no choice here, so leave --%s out", what, wanted, what)
	}
	f.Field = what
	return f
}
