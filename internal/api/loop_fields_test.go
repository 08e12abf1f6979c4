package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/spec/spectest"
)

func TestEverySettingIsAnArgumentOrExcused(t *testing.T) {
	for _, f := range spec.Fields(spec.AnyLoop) {
		offered := false
		for _, a := range []arguments{newTask{}.arguments(), taskChanges{}.arguments(), newGoal{}.arguments()} {
			schema, err := a.schema()
			if err != nil {
				t.Fatal(err)
			}
			_, listed := schema.Properties[a.nameOf(f)]
			var got spec.Spec
			err = a.apply(given{a.nameOf(f): sampleJSON(f)}, &got)
			if listed != (err == nil) || listed && !got.Equal(spectest.With(t, spec.Spec{}, f)) {
				t.Errorf("%s, listed: %t, gives %+v, %v", f.Key, listed, got, err)
			}
			offered = offered || listed
		}
		if offered != (f.NotForAgents == "") {
			t.Errorf("%s is offered: %t, and its reason not to be is %q", f.Key, offered, f.NotForAgents)
		}
	}
}

func sampleJSON(f spec.Field) json.RawMessage {
	format := map[spec.Shape]string{
		spec.ShapeSwitch: "%s", spec.ShapeCount: "%s", spec.ShapeDollars: "%s", spec.ShapeList: "[%q]", spec.ShapeChecks: `[{"run": %q}]`,
	}[f.Shape()]
	if f.Is(spec.Negated) {
		return json.RawMessage("false")
	}
	return fmt.Appendf(nil, cmp.Or(format, "%q"), spectest.Sample(f))
}
