// Package journal keeps a circuit's versions, deliveries and steps in SQLite.
// It stores and finds; it knows neither the folder nor who gets what.
package journal

import (
	"context"
	"crypto/rand"
	"database/sql"
	_ "embed" // for the schema
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"

	"github.com/myelin/myelin/circuit/internal/disk"
)

//go:embed schema.sql
var schema string

// migrations[n] takes a journal from format n to format n+1.
var migrations = []string{schema}

// A Journal is safe for concurrent use.
type Journal struct {
	// ID tells this journal's idempotency keys from any other's.
	ID string

	dir     string
	disk    disk.Disk
	readers *pool
	paths   *sieve
	loans   *loans
	writer  *writer // nil when it is open only for reading
}

// Open opens the journal in dir for writing, and makes it if there is none.
// The caller sees to it that there is only one writer.
func Open(dir string, d disk.Disk) (*Journal, error) {
	if err := os.MkdirAll(filepath.Join(dir, "blobs"), 0o700); err != nil {
		return nil, err
	}
	_, _ = sqlite.Fdatasync(true) // as durable, and spares the file's times; not every system has it
	j := &Journal{dir: dir, disk: d, loans: &loans{count: map[string]int{}}}
	db, err := j.connect(1, "journal_mode(WAL)", "synchronous(FULL)", "cache_size(-4000)",
		"wal_autocheckpoint(4000)", "journal_size_limit(33554432)")
	if err != nil {
		return nil, err
	}
	if err := j.migrate(db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if j.writer, err = newWriter(j, db); err != nil {
		return nil, errors.Join(j.damaged(err), db.Close())
	}
	if err := j.openReaders(); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// OpenReadOnly opens the journal beside its writer, if it has one. Where no
// circuit has ever run, the error is [fs.ErrNotExist].
func OpenReadOnly(dir string) (*Journal, error) {
	j := &Journal{dir: dir}
	if _, err := os.Stat(j.file()); err != nil {
		return nil, err
	}
	if err := j.openReaders(); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// Close waits for the writes that were submitted.
func (j *Journal) Close() error {
	var errs []error
	if j.readers != nil {
		errs = append(errs, j.readers.db.Close())
	}
	if j.writer != nil {
		errs = append(errs, j.writer.close())
	}
	return errors.Join(errs...)
}

func (j *Journal) file() string { return filepath.Join(j.dir, "journal.db") }

func (j *Journal) connect(conns int, pragmas ...string) (*sql.DB, error) {
	name, err := filepath.Abs(j.file())
	if err != nil {
		return nil, err
	}
	dsn := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(name), "/"),
		RawQuery: url.Values{"_pragma": append([]string{"busy_timeout(10000)"}, pragmas...)}.Encode(),
	}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(conns)
	db.SetMaxIdleConns(conns)
	return db, nil
}

func (j *Journal) openReaders() error {
	db, err := j.connect(4, "query_only(1)", "cache_size(-1000)")
	if err != nil {
		return err
	}
	j.readers = &pool{db: db}
	switch format, err := j.format(db); {
	case err != nil:
		return err
	case format == 0:
		return fs.ErrNotExist // its writer is only now making it
	case format < len(migrations):
		return fmt.Errorf("%s is from an older Myelin; `myelin run` brings it up to date", j.file())
	}
	return j.Read(func(v *View) { j.ID = v.Meta("id") })
}

func (j *Journal) format(db *sql.DB) (int, error) {
	var format int
	if err := db.QueryRowContext(context.Background(), "PRAGMA user_version").Scan(&format); err != nil {
		return 0, j.damaged(err)
	}
	if format > len(migrations) {
		return 0, fmt.Errorf("%s has format %d and this Myelin knows only %d; upgrade Myelin", j.file(), format, len(migrations))
	}
	return format, nil
}

func (j *Journal) migrate(db *sql.DB) error {
	format, err := j.format(db)
	for ; err == nil && format < len(migrations); format++ {
		_, err = db.ExecContext(context.Background(), fmt.Sprintf(
			"BEGIN; %s; INSERT OR IGNORE INTO meta VALUES ('id', '%s'); PRAGMA user_version = %d; COMMIT",
			migrations[format], rand.Text(), format+1))
		if err != nil {
			return j.damaged(err)
		}
	}
	return err
}

func (j *Journal) damaged(err error) error {
	return fmt.Errorf("cannot open the journal %s: %w; it was left as it is: check the disk and its permissions, or restore data/state from a backup", j.file(), err)
}
