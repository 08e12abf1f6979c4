package spec

import (
	"reflect"
	"slices"
)

// Equal reports whether two specs say the same, taking an empty list for none.
func (s Spec) Equal(t Spec) bool { return reflect.DeepEqual(s.normal(), t.normal()) }

func (s Spec) normal() Spec {
	for _, list := range []*[]string{&s.Setup, &s.Copy, &s.Writable, &s.Allow, &s.Judge, &s.Manual, &s.Hide, &s.Lock, &s.Unlock} {
		if len(*list) == 0 {
			*list = nil
		}
	}
	if len(s.Check) == 0 {
		s.Check = nil
	}
	return s
}

// SameCast reports whether two specs ask the same of the same agents.
func (s Spec) SameCast(t Spec) bool {
	cast := func(s Spec) Spec {
		return Spec{
			Profile: s.Profile, JudgeAgent: s.JudgeAgent, PrepareAgent: s.PrepareAgent,
			Permission: s.Permission, Pool: s.Pool, Destination: s.Destination, MaxCost: s.MaxCost, MaxTokens: s.MaxTokens,
		}
	}
	return cast(s).Equal(cast(t)) && (len(s.Judge) > 0) == (len(t.Judge) > 0)
}

// SameRound reports whether two specs run the same checks in the same way.
func (s Spec) SameRound(t Spec) bool {
	return slices.Equal(s.Check, t.Check) && slices.Equal(s.Setup, t.Setup) && slices.Equal(s.Copy, t.Copy) &&
		s.CheckTimeout == t.CheckTimeout && s.Folder == t.Folder && s.NoSetup == t.NoSetup
}
