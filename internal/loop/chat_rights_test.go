package loop

import (
	"errors"
	"reflect"
	"slices"
	"testing"
)

// This goes over Spec by reflection, so that a new setting is covered at once.
func TestOnlyAFullChatChangesWhatAFullLoopDoes(t *testing.T) {
	l := Loop{Spec: Defaults(KindScheduled), State: Active}
	l.Spec.Permission = Full
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Spec]()) {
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
		for _, p := range []Permission{ReadOnly, Edits, Ask, Full} {
			if err := (Chat{Permission: p}).MayChange(l, to); (err == nil) != (harmless || p == Full) {
				t.Errorf("%s from a chat with %s: %v", field.Name, p, err)
			}
		}
	}
}

func TestNoOtherChatReachesOutOfTheSandbox(t *testing.T) {
	for field, set := range map[string]func(*Spec){
		"permission":  func(s *Spec) { s.Permission = Full },
		"writable":    func(s *Spec) { s.Writable = []string{"/srv"} },
		"allow":       func(s *Spec) { s.Allow = []string{"mail"} },
		"copy":        func(s *Spec) { s.Copy = []string{".env"} },
		"destination": func(s *Spec) { s.Destination = "postgres" },
	} {
		spec := Defaults(KindScheduled)
		set(&spec)
		if err, _ := errors.AsType[*Error](Chat{Permission: Ask}.MayCreate(spec, 0)); err == nil || err.Field != field {
			t.Errorf("%s: %v", field, err)
		}
		if err := (Chat{Permission: Full}).MayCreate(spec, MaxAgentLoops-1); err != nil {
			t.Errorf("%s from a full chat: %v", field, err)
		}
		renamed := spec
		renamed.Name = "other"
		if err := (Chat{Permission: Ask}).MayChange(Loop{Spec: spec}, renamed); err != nil {
			t.Errorf("%s that the person set stands in the way of a rename: %v", field, err)
		}
	}
}

func TestNoOtherChatBorrowsWhatALoopWasGranted(t *testing.T) {
	sharing := Chat{Permission: Edits, Writable: []string{"/srv"}}
	for _, c := range []struct {
		writable, allow []string
		may             bool
	}{{may: true}, {writable: []string{"/srv"}, may: true}, {writable: []string{"/srv", "/opt"}}, {allow: []string{"mail"}}} {
		was := Defaults(KindScheduled)
		was.Writable, was.Allow = c.writable, c.allow
		to := was
		to.Setup = []string{"true"}
		if err := sharing.MayChange(Loop{Spec: was}, to); (err == nil) != c.may {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
