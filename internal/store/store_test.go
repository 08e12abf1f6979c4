package store

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

func openAt(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func mustWrite(t *testing.T, s *Store, change func(*Tx)) {
	t.Helper()
	if err := s.Write(change); err != nil {
		t.Fatal(err)
	}
}

func aLoop(id string) loop.Loop {
	return loop.New(id, "slug-"+id, "/project", spec.Defaults(spec.KindGoal), time.Unix(1, 0))
}

// filled makes a closed store that holds one loop, and returns its path.
func filled(t *testing.T, also func(*Tx)) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "état ?#%20.db")
	s := openAt(t, path)
	mustWrite(t, s, func(tx *Tx) {
		tx.PutLoop(aLoop("a"))
		also(tx)
	})
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAWriteIsWholeOrNothing(t *testing.T) {
	s := openAt(t, filled(t, func(*Tx) {}))
	err := s.Write(func(tx *Tx) {
		tx.PutLoop(aLoop("b"))
		tx.AddEvent("nobody", loop.Line{})
	})
	if loops, _ := s.Loops(t.Context()); err == nil || len(loops) != 1 {
		t.Errorf("%d loops after %v", len(loops), err)
	}
}

func TestAnEventsNumberIsNeverReused(t *testing.T) {
	s := openAt(t, filled(t, func(tx *Tx) { tx.AddEvent("a", loop.Line{Text: "first"}) }))
	mustWrite(t, s, func(tx *Tx) {
		tx.DeleteLoop("a")
		tx.PutLoop(aLoop("b"))
		tx.AddEvent("b", loop.Line{Text: "second"})
	})
	if lines, err := s.Events(t.Context(), "b", 1, 10); err != nil || len(lines) != 1 {
		t.Errorf("after the cursor: %v, %v", lines, err)
	}
	if left, err := s.Leftovers(t.Context()); err != nil || len(left) != 1 || left[0].ID != "a" {
		t.Errorf("leftovers: %v, %v", left, err)
	}
}

func TestAStoreThatCannotBeTrustedIsRefusedAndLeftAlone(t *testing.T) {
	for name, c := range map[string]struct {
		also   func(*Tx)
		damage func([]byte) []byte
		want   string
	}{
		"emptied":     {damage: func([]byte) []byte { return nil }, want: "damaged"},
		"cut short":   {damage: func(b []byte) []byte { return b[:len(b)/2] }, want: "damaged"},
		"overwritten": {damage: func(b []byte) []byte { return append(b[:8192], bytes.Repeat([]byte{0xff}, len(b)-8192)...) }, want: "damaged"},
		"newer": {also: func(tx *Tx) { tx.exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)") },
			want: "newer Rondo"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.also == nil {
				c.also = func(*Tx) {}
			}
			path := filled(t, c.also)
			before, err := os.ReadFile(path)
			if err == nil && c.damage != nil {
				before = c.damage(before)
				err = os.WriteFile(path, before, 0o600)
			}
			if err != nil {
				t.Fatal(err)
			}
			if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestAnOlderStoreIsBackedUpAndUpgraded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rondo.db")
	old := &Store{writer: connect(path), reader: connect(path)}
	provider, err := migrator(old.writer)
	if err == nil {
		_, err = provider.UpTo(t.Context(), 1)
	}
	if err != nil {
		t.Fatal(err)
	}
	mustWrite(t, old, func(tx *Tx) { tx.PutLoop(aLoop("a")) })
	if err := old.Close(); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{path, path + ".format-1.bak"} {
		if loops, err := openAt(t, path).Loops(t.Context()); err != nil || len(loops) != 1 {
			t.Errorf("%s: %v, %v", path, loops, err)
		}
	}
}

func TestEachWriteIsFlushed(t *testing.T) {
	const full = 2
	var level int
	s := openAt(t, filepath.Join(t.TempDir(), "rondo.db"))
	if err := s.writer.QueryRow("PRAGMA synchronous").Scan(&level); err != nil || level != full {
		t.Errorf("synchronous is %d: %v", level, err)
	}
}
