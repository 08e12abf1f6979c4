package loop

import "testing"

func TestAParentIsToldOnlyWhatItDoesNotKnow(t *testing.T) {
	building := &Loop{ID: "c", State: Running, ActiveStep: &ActiveStep{}}
	halted := &Loop{ID: "c", State: Halted, Reason: ReasonStalled}
	done := &Loop{ID: "c", State: Done}
	removed := Child{ID: "c", State: Running, AtRest: true, Removed: true}
	for name, c := range map[string]struct {
		known []Child
		child *Loop
		want  Child
	}{
		"new":              {nil, building, Child{ID: "c", State: Running}},
		"unchanged":        {[]Child{building.AsChild()}, building, Child{}},
		"at rest":          {[]Child{building.AsChild()}, halted, Child{ID: "c", State: Halted, Reason: ReasonStalled, AtRest: true}},
		"done":             {[]Child{building.AsChild()}, done, Child{ID: "c", State: Done, AtRest: true}},
		"removed":          {[]Child{building.AsChild()}, nil, removed},
		"removed, known":   {[]Child{removed}, nil, Child{}},
		"done, forgotten":  {nil, done, Child{}},
		"removed, unknown": {nil, nil, Child{}},
	} {
		event, news := Loop{Children: c.known}.ChildNews("c", c.child)
		if news != (c.want != Child{}) || news && event.Child != c.want {
			t.Errorf("%s: %+v, %v", name, event.Child, news)
		}
	}
}
