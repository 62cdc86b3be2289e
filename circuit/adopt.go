package circuit

import (
	"fmt"
	"strings"

	"github.com/myelin/myelin/internal/store/journal"
)

// watchMeta begins the name under which a node's last watch is stored.
const watchMeta = "watch of "

// adopt compares the topology with the one that last ran, and says what the
// difference means for the files and the work that are already there.
func (c *Circuit) adopt(tx *journal.Tx, w *wiring) {
	c.noteAbsences(tx, w)
	tx.Next(func(tx *journal.Tx) { // by when w is in use, and has delivered nothing
		c.deliverMissed(tx, w)
		for _, m := range w.members {
			if watch := fmt.Sprint(m.Watch); tx.Meta(watchMeta+m.ID) != watch {
				tx.SetMeta(watchMeta+m.ID, watch)
				c.noteOlder(tx, m, "")
			}
		}
	})
	for _, t := range tx.Tallies() {
		if w.Node(t.Node) == nil && t.State != journal.Failed && t.WaitFor != string(ForClock) {
			tx.After(func() {
				c.log.Warn().Str("node", t.Node).Int64("pending", t.Count).
					Msg("this node is no longer in the topology; its work is kept until it comes back, or `myelin move " + t.Node + " NEW` gives it to another")
			})
		}
	}
}

// noteOlder says how many files under a prefix a node watches and was never given.
func (c *Circuit) noteOlder(tx *journal.Tx, m *boundNode, prefix string) {
	n := 0
	for f := range m.watched(&tx.View) {
		if (f.Live || f.Head == 0) && strings.HasPrefix(f.Path, prefix) && !tx.WasGiven(m.ID, f.Head) {
			n++
		}
	}
	if n > 0 && !m.Spec.Ticks && !m.Backlog {
		tx.After(func() {
			c.log.Info().Str("node", m.ID).Int("older_files", n).
				Msg("this node starts from now; `myelin feed " + m.ID + "` hands it the older files that it matches")
		})
	}
}

// queueFirstWake gives a node that wakes itself something to wake it the first time: its
// last tick, or nothing at all.
func (c *Circuit) queueFirstWake(tx *journal.Tx, m *boundNode) {
	if !m.Spec.Ticks {
		return
	}
	if path := m.Emit[0].String(); !tx.HasOpen(m.ID, path) {
		tx.Enqueue(journal.Delivery{Node: m.ID, Version: tx.File(path).Head, Path: path, Pattern: path, Key: "0"}, true)
	}
}
