package circuit

import (
	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// An Exchange is one root of a conversation, and what has come of it so far.
type Exchange struct {
	Run
	Root            topology.File
	Waits, Failures []Blocker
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
					e.Failures = append(e.Failures, Blocker{d.Node, d.Reason})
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
