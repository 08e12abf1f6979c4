package tasklist

import (
	"strings"
	"testing"
)

func parse(t *testing.T, name, text string) List {
	t.Helper()
	l, err := Parse(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestATaskHoldsWhatIsNestedUnderIt(t *testing.T) {
	l := parse(t, "PLAN.md", "# Plan\n\n- [ ] **Parse** weeks\n  As ISO 8601 has them.\n  - [x] Week 53\n- [ ] Print weeks\n\nThat is all.\n")
	first, second := l.Tasks[0], l.Tasks[1]
	if first.Title != "Parse weeks" || first.Text != "**Parse** weeks\nAs ISO 8601 has them.\n- [ ] Week 53" || strings.Join(first.Criteria, "|") != "Week 53" {
		t.Errorf("the first task is %+v", first)
	}
	if second.Text != "Print weeks" || second.Line != 6 || second.Section != "Plan" {
		t.Errorf("the second task is %+v", second)
	}
}
