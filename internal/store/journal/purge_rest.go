package journal

import (
	"encoding/binary"
	"time"

	"github.com/myelin/myelin/topology"
)

// pathMark stands for a forgotten path in 42 bits, which SQLite stores in six
// bytes. A clash only makes a new file's numbers start higher.
func pathMark(path string) int64 { return int64(binary.BigEndian.Uint64(Hash([]byte(path))) >> 22) }

// forget drops the row of a deleted file, and keeps only its last number.
func (tx *Tx) forget(f File) {
	tx.keepNumber(pathMark(f.Path), f.Number)
	tx.exec(`DELETE FROM files WHERE fold = ? AND path = ?`, topology.Fold(f.Path), f.Path)
}

// lastNumber returns the greatest number that a version of the file may have had.
func (tx *Tx) lastNumber(f File) int64 {
	if f.Head != 0 || !tx.writer.forgets {
		return f.Number
	}
	return value[int64](&tx.View, `SELECT ifnull(max(number), 0) FROM forgotten WHERE mark IN (?, ?)`, pathMark(f.Path), everyPath)
}

const (
	// everyPath is the mark of a number that any path without a row may have had.
	everyPath = -1
	// mostForgotten is about a megabyte of marks.
	mostForgotten = 50_000
)

// PurgeNumbers bounds the marks: when there are too many, one stands for the lowest.
func (tx *Tx) PurgeNumbers() {
	if value[int](&tx.View, `SELECT count(*) FROM forgotten`) <= mostForgotten {
		return
	}
	floor := value[int64](&tx.View, `SELECT number FROM forgotten ORDER BY number DESC LIMIT 1 OFFSET ?`, mostForgotten/2)
	tx.keepNumber(everyPath, floor)
	tx.exec(`DELETE FROM forgotten WHERE number <= ? AND mark != ?`, floor, everyPath)
}

func (tx *Tx) keepNumber(mark, number int64) {
	tx.writer.forgets = true
	tx.exec(`INSERT INTO forgotten VALUES (?, ?) ON CONFLICT DO UPDATE SET number = max(number, excluded.number)`, mark, number)
}

// PurgeSeen looks at n identities after the given one, and drops those last seen
// before a time. It returns where to go on, or "". A refusal lasts as long as its
// report, so that a file which is still there is not reported again.
func (tx *Tx) PurgeSeen(after string, n int, before int64) (rest string) {
	rest = value[string](&tx.View, `SELECT ifnull(max(identity), '') FROM (SELECT identity FROM seen WHERE identity > ? ORDER BY identity LIMIT ?)`, after, n)
	tx.exec(`DELETE FROM seen WHERE identity > ? AND identity <= ? AND time < ?
		AND NOT (identity GLOB 'refusal *' AND EXISTS (SELECT 1 FROM versions WHERE id = seen.version))`, after, rest, before)
	return rest
}

// PurgeSpent drops the budgets of days that had ended everywhere before a time.
func (tx *Tx) PurgeSpent(before int64) {
	tx.exec(`DELETE FROM spent WHERE day < ?`, time.Unix(0, before).UTC().AddDate(0, 0, -1).Format(time.DateOnly))
}

// DropMeta removes a named value.
func (tx *Tx) DropMeta(name string) { tx.exec(`DELETE FROM meta WHERE name = ?`, name) }

// PurgeNotices drops the notes that a line was reported, once nobody stands in it.
func (tx *Tx) PurgeNotices() {
	tx.exec(`DELETE FROM meta WHERE name GLOB 'notice of *' AND name NOT IN (
		SELECT 'notice of ' || node || ' for ' || line FROM deliveries INDEXED BY open_by_line WHERE due IS NOT NULL AND line != '')`)
}
