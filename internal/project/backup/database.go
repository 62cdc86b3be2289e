package backup

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/myelin/myelin/internal/base/wording"
)

func dsn(name, query string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(name), "/"), RawQuery: query}).String()
}

// WithDatabase calls use with a connection that can only read.
func WithDatabase(ctx context.Context, name string, use func(*sql.Conn) error) error {
	db, err := sql.Open("sqlite", dsn(name, "mode=rw&_pragma=busy_timeout(10000)&_pragma=query_only(1)"))
	if err != nil {
		return err
	}
	defer db.Close()
	c, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	return use(c)
}

func copyDatabase(ctx context.Context, from, to string) error {
	if err := WithDatabase(ctx, from, func(c *sql.Conn) error { return export(c, to) }); err != nil {
		return fmt.Errorf("cannot copy the database %s: %w; mend it, or move it out of the project", from, err)
	}
	return nil
}

// export copies, page by page, the database as c sees it.
func export(c *sql.Conn, to string) error {
	if err := os.WriteFile(to, nil, 0o600); err != nil {
		return err
	}
	return c.Raw(func(driver any) error {
		source, ok := driver.(interface {
			NewBackup(string) (*sqlite.Backup, error)
		})
		if !ok {
			return errors.ErrUnsupported
		}
		b, err := source.NewBackup(dsn(to, ""))
		if err != nil {
			return err
		}
		_, err = b.Step(-1)
		return errors.Join(err, b.Finish())
	})
}

// CheckDatabase returns the first damage that SQLite finds in a file, if any.
func CheckDatabase(ctx context.Context, name string) error {
	return WithDatabase(ctx, name, func(c *sql.Conn) error {
		var verdict string
		if err := c.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
			return err
		}
		return unsound(verdict)
	})
}

// unsound is what SQLite's check has found.
type unsound string

func (u unsound) Error() string { return string(u) }

// checkCopies refuses damage, which a copy page by page does not notice, lest the archive
// take the place of a good one. A database that needs more than plain SQLite to be checked passes.
func (m *mirror) checkCopies(ctx context.Context) error {
	for _, p := range slices.Sorted(maps.Keys(m.databases)) {
		err := CheckDatabase(ctx, m.target(p))
		if e, ok := errors.AsType[*sqlite.Error](err); ok && e.Code()&0xff == codes.SQLITE_CORRUPT || errors.As(err, new(unsound)) {
			return fmt.Errorf("%s is damaged (%s), so no backup was made; keep your earlier ones, and see `myelin verify` for the cure",
				m.source(p), wording.OneLine(err.Error()))
		}
	}
	return ctx.Err()
}
