package circuit

import (
	"context"

	"github.com/myelin/myelin/circuit/internal/journal"
	"github.com/myelin/myelin/topology"
)

// An Exchange is one root of a conversation, and what has come of it so far.
type Exchange struct {
	Run
	Root            topology.File
	Waits, Failures []Holdup
	// Effects are as in [Progress].
	Effects []StepRecord
}

// Conversation lists the roots of a [Label]'s thread, newest first.
func (r *Reader) Conversation(thread string, p Page) (List[Exchange], error) {
	return newestFirst(r, p, func(v *journal.View, before int64, n int) []journal.Version { return v.ThreadBefore(thread, before, n) },
		func(v *journal.View, root journal.Version) (int64, Exchange) {
			e := Exchange{Run: runOf(v, root), Root: topology.File{Path: root.Path, Content: v.Load(root.Content)}}
			var held Progress
			deliveries := v.Under(root.ID)
			held.note(v, deliveries, map[int64]bool{root.ID: true})
			e.Waits = held.Waits
			for _, d := range deliveries {
				if d.State == journal.Failed {
					e.Failures = append(e.Failures, Holdup{d.Node, d.Reason})
				}
			}
			for _, s := range v.StepsUnder(root.ID) {
				if s.Effect && s.State == journal.Finished {
					e.Effects = append(e.Effects, stepRecord(v, s))
				}
			}
			return root.ID, e
		})
}

// Save is [Circuit.Put] for a file that keeps its path: what lies there is
// recorded, and content becomes the next version. The caller bounds its size.
func (c *Circuit) Save(ctx context.Context, path string, content []byte) error {
	if err := topology.CheckPath(path); err != nil {
		return err
	}
	if err := c.wiring.Load().writable(path); err != nil {
		return err
	}
	select {
	case <-c.tree.Started():
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := c.tree.Refresh(ctx, path, true); err != nil {
		return err
	}
	stored, err := c.journal.Store(content)
	if err != nil {
		return err
	}
	label := c.label(path, content)
	c.tree.Room()
	return c.journal.Write(func(tx *journal.Tx) { c.admit(tx, c.write(tx, tx.File(path), label.on(journal.Write, stored)), label) })
}
