package store

import (
	"testing"

	"github.com/rondo/rondo/internal/loop"
)

func TestAStoredAlertStaysInTheInbox(t *testing.T) {
	old, path := restore(t, "testdata/format-4.sql")
	id := column(t, old, "SELECT id FROM loops WHERE state ->> '$.scheduled' IS NOT NULL")[0]
	db := connect(path)
	defer db.Close()
	alert := `{"kind": "attention", "run": 7, "text": "Found it", "at": "2027-01-01T09:00:00Z"}`
	if _, err := db.Exec("UPDATE loops SET state = json_set(state, '$.scheduled.alert', json(?)) WHERE id = ?", alert, id); err != nil {
		t.Fatal(err)
	}
	loops, err := openAt(t, path).Loops(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range loops {
		if a := l.View().Alert; l.ID == id && (a == nil || a.Kind != loop.AlertAttention || a.Run != 7 || a.Text != "Found it") {
			t.Errorf("the inbox holds %+v", l.Alerts)
		}
	}
}
