package store

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/view"
)

// Each file in testdata is a store as some version left it.
func TestEveryEarlierStoreOpensWhole(t *testing.T) {
	dumps, _ := filepath.Glob("testdata/format-*.sql")
	if len(dumps) == 0 {
		t.Fatal("no fixtures")
	}
	for _, dump := range dumps {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			old, path := restore(t, dump)
			s := openAt(t, path)
			for _, table := range column(t, old,
				"SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'goose%' AND name NOT LIKE 'sqlite%'") {
				count := "SELECT count(*) FROM " + table
				if was, is := column(t, old, count)[0], column(t, s, count)[0]; was != is {
					t.Errorf("%s had %s rows, and has %s", table, was, is)
				}
			}
			readsWhole[loop.Loop](t, s, "SELECT state FROM loops")
			readsWhole[loop.Record](t, s, "SELECT record FROM steps")
			readsWhole[loop.Run](t, s, "SELECT record FROM runs")
			readsWhole[loop.MemoryVersion](t, s, "SELECT record FROM memories")
			readsWhole[rules.Chat](t, s, "SELECT state FROM chats")

			loops, err := s.Loops(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for _, l := range loops {
				if err := l.Spec.Validate(); err != nil || view.Standing(l.View()) == "" {
					t.Errorf("%s is %q: %v", l.Slug, view.Standing(l.View()), err)
				}
			}
		})
	}
}

// restore loads a dump twice: to compare with, and to be opened.
func restore(t *testing.T, dump string) (old *Store, path string) {
	t.Helper()
	text, err := os.ReadFile(dump)
	if err != nil {
		t.Fatal(err)
	}
	load := func(path string) *sql.DB {
		db := connect(path)
		t.Cleanup(func() { _ = db.Close() })
		if _, err := db.Exec(string(text)); err != nil {
			t.Fatal(err)
		}
		return db
	}
	path = filepath.Join(t.TempDir(), "rondo.db")
	load(path)
	return &Store{reader: load(path + ".old")}, path
}

func column(t *testing.T, s *Store, query string) []string {
	t.Helper()
	values, err := collect(t.Context(), s, scanValue[string], query)
	if err != nil || len(values) == 0 {
		t.Fatalf("%s: %d rows, %v", query, len(values), err)
	}
	return values
}

// readsWhole fails for any stored value that today's type would drop, as a
// renamed field with no migration would.
func readsWhole[T any](t *testing.T, s *Store, query string) {
	t.Helper()
	for _, stored := range column(t, s, query) {
		var (
			value   T
			was, is any
		)
		err := json.Unmarshal([]byte(stored), &value)
		again, _ := json.Marshal(value)
		if err != nil || json.Unmarshal([]byte(stored), &was) != nil || json.Unmarshal(again, &is) != nil || !within(was, is) {
			t.Errorf("%v\nstored: %s\nread:   %s", err, stored, again)
		}
	}
}

// within reports whether one JSON value holds all that another does.
func within(part, whole any) bool {
	switch part := part.(type) {
	case map[string]any:
		object, _ := whole.(map[string]any)
		for key, value := range part {
			if !within(value, object[key]) {
				return false
			}
		}
		return true
	case []any:
		list, _ := whole.([]any)
		for i, value := range part {
			if len(list) != len(part) || !within(value, list[i]) {
				return false
			}
		}
		return true
	}
	return part == whole
}
