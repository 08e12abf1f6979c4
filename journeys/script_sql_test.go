package journeys

import (
	"database/sql"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rondo/rondo/internal/home"
)

// sql STATEMENT changes the store, to stand in for time that passes or a disk that fails. No server may be running.
func runSQL(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) != 1 {
		ts.Fatalf("usage: sql STATEMENT")
	}
	db, err := sql.Open("sqlite", home.At(ts.Getenv("RONDO_HOME")).Database())
	ts.Check(err)
	defer db.Close()
	_, err = db.Exec(args[0])
	ts.Check(err)
}
