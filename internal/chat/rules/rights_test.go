package rules

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// This goes over Spec by reflection, so that a new setting is covered at once.
func TestOnlyAFullChatChangesWhatAFullLoopDoes(t *testing.T) {
	l := loop.Loop{Spec: spec.Defaults(spec.KindScheduled), State: loop.Active}
	l.Spec.Permission = spec.Full
	for _, field := range reflect.VisibleFields(reflect.TypeFor[spec.Spec]()) {
		to := l.Spec
		switch v := reflect.ValueOf(&to).Elem().FieldByIndex(field.Index); v.Kind() {
		case reflect.Struct:
			continue
		case reflect.String:
			v.SetString("other")
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
		default:
			v.SetInt(7)
		}
		harmless := slices.Contains([]string{"Name", "Schedule", "TZ"}, field.Name)
		for _, p := range []spec.Permission{spec.ReadOnly, spec.Edits, spec.Ask, spec.Full} {
			if err := (Chat{Permission: p}).MayChange(l, to); (err == nil) != (harmless || p == spec.Full) {
				t.Errorf("%s from a chat with %s: %v", field.Name, p, err)
			}
		}
	}
}

func TestNoOtherChatReachesOutOfTheSandbox(t *testing.T) {
	for field, set := range map[string]func(*spec.Spec){
		"permission":  func(s *spec.Spec) { s.Permission = spec.Full },
		"writable":    func(s *spec.Spec) { s.Writable = []string{"/srv"} },
		"allow":       func(s *spec.Spec) { s.Allow = []string{"mail"} },
		"copy":        func(s *spec.Spec) { s.Copy = []string{".env"} },
		"destination": func(s *spec.Spec) { s.Destination = "postgres" },
	} {
		settings := spec.Defaults(spec.KindScheduled)
		set(&settings)
		if err, _ := errors.AsType[*fault.Error](Chat{Permission: spec.Ask}.MayCreate(settings, 0)); err == nil || err.Field != field {
			t.Errorf("%s: %v", field, err)
		}
		if err := (Chat{Permission: spec.Full}).MayCreate(settings, MaxAgentLoops-1); err != nil {
			t.Errorf("%s from a full chat: %v", field, err)
		}
		renamed := settings
		renamed.Name = "other"
		if err := (Chat{Permission: spec.Ask}).MayChange(loop.Loop{Spec: settings}, renamed); err != nil {
			t.Errorf("%s that the person set stands in the way of a rename: %v", field, err)
		}
	}
}

func TestNoOtherChatBorrowsWhatALoopWasGranted(t *testing.T) {
	sharing := Chat{Permission: spec.Edits, Writable: []string{"/srv"}}
	for _, c := range []struct {
		writable, allow []string
		land            string
		may             bool
	}{
		{may: true}, {writable: []string{"/srv"}, may: true}, {writable: []string{"/srv", "/opt"}}, {allow: []string{"mail"}}, {land: "pr"},
	} {
		was := spec.Defaults(spec.KindScheduled)
		was.Writable, was.Allow, was.Land = c.writable, c.allow, c.land
		to := was
		to.Setup = []string{"true"}
		if err := sharing.MayChange(loop.Loop{Spec: was}, to); (err == nil) != c.may {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
