package store

import "testing"

func TestAStoredRepairBecomesTheChildOfItsGuard(t *testing.T) {
	old, path := restore(t, "testdata/format-4.sql")
	repair := column(t, old, "SELECT id FROM loops WHERE state ->> '$.goal' IS NOT NULL")[0]
	db := connect(path)
	defer db.Close()
	if _, err := db.Exec("UPDATE loops SET state = json_set(state, '$.repairs', 'guard') WHERE id = ?", repair); err != nil {
		t.Fatal(err)
	}
	loops, err := openAt(t, path).Loops(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range loops {
		if want := l.ID == repair; (l.Parent == "guard") != want || l.Spec.IfRed != want {
			t.Errorf("%s has the parent %q, and if_red is %v", l.Slug, l.Parent, l.Spec.IfRed)
		}
	}
}
