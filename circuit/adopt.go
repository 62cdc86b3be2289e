package circuit

import (
	"fmt"

	"github.com/myelin/myelin/circuit/internal/journal"
)

// adopt compares the topology with the one that last ran, and says what the
// difference means for the files and the work that are already there.
func (c *Circuit) adopt(tx *journal.Tx) {
	w := c.wiring.Load()
	for _, m := range w.members {
		name, watch := "watch of "+m.ID, fmt.Sprint(m.Watch)
		if tx.Meta(name) == watch {
			continue
		}
		tx.SetMeta(name, watch)
		if n := untaken(&tx.View, m); n > 0 && !m.Spec.Ticks {
			tx.After(func() {
				c.log.Info().Str("node", m.ID).Int("older_files", n).Msg("this node starts from now, and is not given the older files that it matches")
			})
		}
	}
	for _, t := range tx.Tallies() {
		if w.Node(t.Node) == nil && t.State != journal.Failed && t.WaitFor != string(ForClock) {
			tx.After(func() {
				c.log.Warn().Str("node", t.Node).Int64("pending", t.Count).
					Msg("this node is no longer in the topology; its work is kept, and goes on if it comes back")
			})
		}
	}
}

// untaken counts the files that a node watches and was never given.
func untaken(v *journal.View, m *member) (n int) {
	for _, p := range m.Watch {
		for f := range v.Files(p.Prefix()) {
			if first, _ := m.Match(f.Path); first == p && (f.Live || f.Head == 0) && !v.WasGiven(m.ID, f.Head) {
				n++
			}
		}
	}
	return n
}

// prime gives a node that wakes itself something to wake it the first time: its
// last tick, or nothing at all.
func (c *Circuit) prime(tx *journal.Tx, m *member) {
	if !m.Spec.Ticks {
		return
	}
	if path := m.Emit[0].String(); !tx.HasOpen(m.ID, path) {
		tx.Enqueue(journal.Delivery{Node: m.ID, Version: tx.File(path).Head, Path: path, Pattern: path, Key: "0"}, true)
	}
}
