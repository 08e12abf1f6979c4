package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// prepare leaves a sound database of the current format at path.
func prepare(ctx context.Context, path string) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return create(ctx, path)
	}
	db := connect(path)
	defer db.Close()
	have, err := inspect(ctx, db)
	if mayBeFull(err) {
		return fmt.Errorf("the store %s cannot be opened (%w); see whether its disk is full", path, err)
	} else if err != nil {
		return fmt.Errorf("the store %s is damaged (%w), and was left as it is; put back a backup, or move it aside to start afresh", path, err)
	}
	provider, err := migrator(db)
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	switch want := sources[len(sources)-1].Version; {
	case have > want:
		return fmt.Errorf("the store %s is from a newer Rondo (format %d, and this one reads up to %d); upgrade Rondo", path, have, want)
	case have == want:
		return nil
	}

	backup := fmt.Sprintf("%s.format-%d.bak", path, have)
	if err := emptyFile(backup); err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "VACUUM INTO ?", backup); err != nil {
		return fmt.Errorf("back up the store before upgrading it: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("upgrade the store (its backup is %s): %w", backup, err)
	}
	return nil
}

// create builds the database under another name, so that a file at path with
// no tables in it is always damage, and never a start that was cut short.
func create(ctx context.Context, path string) error {
	fresh := path + ".new"
	if err := emptyFile(fresh); err != nil {
		return err
	}
	db := connect(fresh, "journal_mode(MEMORY)")
	provider, err := migrator(db)
	if err == nil {
		_, err = provider.Up(ctx)
	}
	err = errors.Join(err, db.Close())
	if err != nil {
		return fmt.Errorf("create the store: %w", err)
	}
	// The log of a database that was moved aside would be played into this one.
	if err := os.Rename(path+"-wal", path+"-wal.orphan"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(fresh, path)
}

// emptyFile makes the file first so that it is private: SQLite would make it 0644.
func emptyFile(path string) error { return os.WriteFile(path, nil, 0o600) }

func inspect(ctx context.Context, db *sql.DB) (version int64, err error) {
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return 0, err
	}
	if verdict != "ok" {
		return 0, errors.New(verdict)
	}
	err = db.QueryRowContext(ctx, "SELECT max(version_id) FROM goose_db_version").Scan(&version)
	return version, err
}

func migrator(db *sql.DB) (*goose.Provider, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithDisableGlobalRegistry(true))
}
