package spec

import "slices"

// Equal reports whether two specs say the same. An empty list is the same as none.
func (s Spec) Equal(t Spec) bool {
	return s.Kind == t.Kind && !slices.ContainsFunc(fields, func(f Field) bool { return !f.value.same(&s, &t) })
}

// SameCast reports whether two specs ask the same of the same agents.
func (s Spec) SameCast(t Spec) bool {
	return s.agrees(t, ChangesAgents) && (len(s.Judge) > 0) == (len(t.Judge) > 0)
}

// SameRound reports whether two specs run the same checks in the same way.
func (s Spec) SameRound(t Spec) bool { return s.agrees(t, ChangesRounds) }

// agrees reports whether two specs are the same in every setting that has a trait.
func (s Spec) agrees(t Spec, trait Trait) bool {
	return !slices.ContainsFunc(fields, func(f Field) bool { return f.Is(trait) && !f.value.same(&s, &t) })
}

// Recast returns the settings of a loop of another kind that inherits from this one: a goal loop's guard, or a guard's repair.
func (s Spec) Recast(kind Kind) Spec {
	heir := Defaults(kind)
	for _, f := range fields {
		if f.Is(Inherited) {
			f.value.copy(&heir, &s)
		}
	}
	return heir
}
