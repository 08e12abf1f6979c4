package spec_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/spec/spectest"
)

func TestEveryFieldOfSpecHasARow(t *testing.T) {
	var s spec.Spec
	for _, f := range spec.Fields(spec.AnyLoop) {
		changed := spectest.With(t, spec.Spec{}, f)
		for _, other := range spec.Fields(spec.AnyLoop) {
			if other.Key != f.Key && !other.Same(changed, spec.Spec{}) && !f.Is(spec.Body) {
				t.Errorf("%s and %s set the same field", f.Key, other.Key)
			}
		}
		s = spectest.With(t, s, f)
	}
	for _, f := range reflect.VisibleFields(reflect.TypeFor[spec.Spec]()) {
		if f.Name != "Kind" && reflect.ValueOf(s).FieldByIndex(f.Index).IsZero() {
			t.Errorf("Spec.%s has no row in the table", f.Name)
		}
	}
}

func TestRowsAreComplete(t *testing.T) {
	for _, f := range spec.Fields(spec.AnyLoop) {
		if f.Label == "" || f.Help == "" || strings.Contains(f.Label+f.Help+f.Unset, "--") {
			t.Errorf("%s needs a label and help that name no flag", f.Key)
		}
		stated := []bool{f.Is(spec.ForAgents), f.NeedsFull != "", f.NotForAgents != ""}
		if len(slices.DeleteFunc(stated, func(is bool) bool { return !is })) != 1 {
			t.Errorf("%s must have exactly one of ForAgents, NeedsFull and NotForAgents", f.Key)
		}
		if err := f.Set(&spec.Spec{}, f.Default); f.Default != "" && err != nil {
			t.Errorf("the default of %v", err)
		}
		if f.Is(spec.Inherited) && (f.Fits&spec.Goal == 0 || f.Fits&spec.Guard == 0) {
			t.Errorf("%s is inherited, so it must fit both goal loops and guards", f.Key)
		}
	}
}

func valid(variety spec.Variety) spec.Spec {
	s := spec.Defaults(spec.KindScheduled)
	switch variety {
	case spec.Goal:
		s = spec.Defaults(spec.KindGoal)
		s.Minimize = "./bench"
	case spec.Pipeline:
		s = spec.Defaults(spec.KindPipeline)
	case spec.Guard:
		s.Check = []spec.Command{{Run: "true"}}
	default:
	}
	s.Text = "Go"
	return s
}

func TestASettingIsRefusedWhereItWouldBeIgnored(t *testing.T) {
	for _, variety := range []spec.Variety{spec.Goal, spec.Pipeline, spec.Task, spec.Guard} {
		for _, f := range spec.Fields(spec.AnyLoop) {
			s := spectest.With(t, valid(variety), f)
			if f.Key == "maximize" || f.Key == "tasks" || f.Key == "jobs" || f.Key == "pr" {
				s.Minimize = ""
			}
			if f.Key == "jobs" && variety == spec.Goal {
				s.Tasks = "PLAN.md"
			}
			fits := f.Fits&s.Variety() != 0 || f.Is(spec.Body)
			err := s.Validate()
			if e, _ := errors.AsType[*fault.Error](err); fits && err != nil || !fits && (e == nil || e.Field != f.Key) {
				t.Errorf("%s in a %s loop, where it fits: %t, gives %v", f.Key, s.Kind, fits, err)
			}
			if err := s.WithoutIgnored().Validate(); err != nil {
				t.Errorf("%s was not dropped: %v", f.Key, err)
			}
		}
	}
}

// A guard has no agent's turn of its own, so a setting that is not about its schedule has to reach its repairs.
func TestAGuardHandsOnItsSettings(t *testing.T) {
	for _, f := range spec.Fields(spec.Guard) {
		guard := spectest.With(t, valid(spec.Guard), f)
		if f.Fits&spec.Goal != 0 && f.Key != "name" && !f.Same(guard, guard.Derive(spec.KindGoal)) {
			t.Errorf("a repair lacks its guard's %s", f.Key)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, tc := range []struct{ key, value, want string }{
		{"folder", "../other", "not a path inside the project"},
		{"folder", "/tmp", "not a path inside the project"},
		{"copy", ".", "not a path inside the project"},
		{"writable", "out", "not an absolute path"},
		{"max-cost", "0", "above zero"},
		{"max-iterations", "10001", "from 1 to 10000"},
		{"judge", " ", "cannot be empty"},
		{"name", "two\nlines", "one line"},
		{"pick", "(", "missing closing )"},
		{"target", "+5%", "no improvement"},
		{"no-judge", "yes", "together with judge"},
	} {
		s := valid(spec.Goal)
		s.Judge = []string{"It reads well"}
		if err := spec.MustLookup(tc.key).Set(&s, tc.value); err != nil {
			t.Fatal(err)
		}
		err := s.Validate()
		if err == nil || !strings.HasPrefix(err.Error(), tc.key+": ") || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s %q gives %v, want %q", tc.key, tc.value, err, tc.want)
		}
	}
}
