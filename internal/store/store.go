// Package store keeps Rondo's records in SQLite: one writer, many readers. It
// stores what it is given and decides nothing.
package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	_ "modernc.org/sqlite" // The driver.
)

// Store is an open database. It is safe for concurrent use.
type Store struct {
	writer, reader *sql.DB
	reserve        reserve
}

// Open opens the database at path, making or upgrading it if need be. One that
// is damaged, or from a newer Rondo, is refused and left as it is.
func Open(ctx context.Context, path string) (*Store, error) {
	// Each transaction is flushed before it is acknowledged. Only macOS needs fullfsync for that.
	s := &Store{
		writer:  connect(path, "journal_mode(WAL)", "synchronous(FULL)", "fullfsync(ON)", "foreign_keys(ON)", "journal_size_limit(4194304)"),
		reader:  connect(path, "query_only(ON)"),
		reserve: reserve{path: path + ".reserve"},
	}
	s.writer.SetMaxOpenConns(1)
	s.reader.SetMaxOpenConns(4)
	if err := s.reserve.spendOn(func() error { return s.open(ctx, path) }); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, path string) error {
	if err := prepare(ctx, path); err != nil {
		return err
	}
	// The first read makes the log's index, which takes space.
	if _, err := s.writer.ExecContext(ctx, "SELECT count(*) FROM sqlite_schema"); err != nil {
		return fmt.Errorf("open %s: %w", path, err)
	}
	return nil
}

func connect(path string, pragmas ...string) *sql.DB {
	// The system's own cache holds the file already.
	query := url.Values{"_pragma": append([]string{"busy_timeout(10000)", "cache_size(-256)"}, pragmas...)}
	// Open fails only for a driver that is not registered.
	db, _ := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String())
	return db
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }

// Tx is a transaction. Its first error sticks and fails the whole, so that
// callers can list their writes without checking each.
type Tx struct {
	tx  *sql.Tx
	err error
}

// Write makes the changes of one function, all or none. It takes no context:
// a step's result must be recorded even while the server is stopping. On a full
// disk the function is called more than once.
func (s *Store) Write(change func(*Tx)) error {
	return s.reserve.spendOn(func() error { return s.transact(change) })
}

func (s *Store) transact(change func(*Tx)) error {
	tx, err := s.writer.Begin()
	if err != nil {
		return fmt.Errorf("write to the store: %w", err)
	}
	t := &Tx{tx: tx}
	change(t)
	if t.err == nil {
		t.err = tx.Commit()
	}
	if t.err != nil {
		_ = tx.Rollback()
		return fmt.Errorf("write to the store: %w", t.err)
	}
	return nil
}

func (t *Tx) exec(query string, args ...any) {
	if t.err == nil {
		_, t.err = t.tx.Exec(query, args...)
	}
}

// json encodes a value for a column.
func (t *Tx) json(v any) string {
	b, err := json.Marshal(v)
	if t.err == nil {
		t.err = err
	}
	return string(b)
}

// collect runs a query and scans each of its rows.
func collect[T any](ctx context.Context, s *Store, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := s.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("read the store: %w", err)
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var v T
		if err := scan(rows, &v); err != nil {
			return nil, fmt.Errorf("read the store: %w", err)
		}
		all = append(all, v)
	}
	return all, rows.Err()
}

// scanJSON scans a row whose one column is JSON.
func scanJSON[T any](rows *sql.Rows, v *T) error {
	var raw sql.RawBytes
	if err := rows.Scan(&raw); err != nil {
		return err
	}
	return json.Unmarshal(raw, v)
}

// scanValue scans a row of one plain column.
func scanValue[T any](rows *sql.Rows, v *T) error { return rows.Scan(v) }

// first returns the first row, or the zero value if there is none.
func first[T any](rows []T, err error) (T, error) {
	var v T
	if len(rows) > 0 {
		v = rows[0]
	}
	return v, err
}
