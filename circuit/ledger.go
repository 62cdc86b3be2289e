package circuit

import (
	"encoding/json"
	"time"

	"github.com/myelin/myelin/circuit/internal/journal"
)

// An Entry is what one step cost, or saved.
type Entry struct {
	Time time.Time
	Node string
	// By is the [Result]'s, and Root the path of the root that the step was for.
	By, Root string
	Meters   Meters
}

// Ledger shows visit each step since a time that has meters, oldest first. visit
// must not use the reader.
func (r *Reader) Ledger(since time.Time, visit func(Entry)) error {
	return r.read(func(v *journal.View) {
		v.Metered(max(since.UnixNano(), 0), func(m *journal.Metered) {
			e := Entry{Time: time.Unix(0, m.Time), Node: m.Node, By: m.By, Root: m.Root}
			v.Fail(json.Unmarshal([]byte(m.Meters), &e.Meters))
			visit(e)
		})
	})
}
