package spec

import "slices"

// Equal reports whether two specs say the same. An empty list is the same as none.
func (s Spec) Equal(t Spec) bool {
	return s.Kind == t.Kind && !slices.ContainsFunc(fields, func(f Field) bool { return !f.value.same(&s, &t) })
}

// SameAgents reports whether two specs ask the same of the same agents.
func (s Spec) SameAgents(t Spec) bool {
	return s.agrees(t, ChangesAgents) && (len(s.Judge) > 0) == (len(t.Judge) > 0)
}

// SameRound reports whether two specs run the same checks in the same way.
func (s Spec) SameRound(t Spec) bool { return s.agrees(t, ChangesRounds) }

// agrees reports whether two specs are the same in every setting that has a trait.
func (s Spec) agrees(t Spec, trait Trait) bool {
	return !slices.ContainsFunc(fields, func(f Field) bool { return f.Is(trait) && !f.value.same(&s, &t) })
}

// Derive returns the settings of a loop of another kind that inherits from this one: a goal loop's guard, or a guard's repair.
func (s Spec) Derive(kind Kind) Spec {
	derived := Defaults(kind)
	for _, f := range fields {
		if f.Is(Inherited) {
			f.value.copy(&derived, &s)
		}
	}
	return derived
}

// WithEdits returns s with each setting that differs between before and after set as in after. It also returns those of
// them that someone else has changed in s too, to another value.
func (s Spec) WithEdits(before, after Spec) (merged Spec, conflicts []Field) {
	merged = s
	for _, f := range Fields(s.Kind.Varieties()) {
		if f.Same(before, after) {
			continue
		}
		if !f.Same(s, before) && !f.Same(s, after) {
			conflicts = append(conflicts, f)
		}
		f.value.copy(&merged, &after)
	}
	return merged, conflicts
}
