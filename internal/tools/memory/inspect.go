package memory

import (
	"context"
	"database/sql"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/store/format"
)

const formatQuery = `SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version`

// Recognise refuses a database that a store would refuse to open, and changes nothing.
func Recognise(ctx context.Context, c *sql.Conn, file string) error {
	var found, tables int
	if err := c.QueryRowContext(ctx, formatQuery).Scan(&found, &tables); err != nil {
		return err
	}
	return recognise(file, found, tables)
}

func recognise(file string, found, tables int) error {
	if found < 0 || found == 0 && tables > 0 {
		return tool.Failf("%s is a database, but not of memories; move it away", file)
	}
	if err := format.Known(file, found, len(migrations)); err != nil {
		return tool.Failf("%v", err)
	}
	return nil
}
