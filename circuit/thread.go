package circuit

import (
	"time"

	"github.com/myelin/myelin/circuit/internal/journal"
	"github.com/myelin/myelin/topology"
)

// A Turn is a root, and what the circuit did in the world because of it.
type Turn struct {
	Root    topology.File
	Time    time.Time
	Effects []StepRecord
}

// AwaitTurn returns a [*Wait] while an earlier root of the input's conversation
// still has work, and otherwise nil.
func (in *Activation) AwaitTurn() error {
	w := in.attempt.work
	if w.Thread == "" {
		return nil
	}
	var busy int64
	if err := in.view(func(v *journal.View, w journal.Work) { busy = v.BusyBefore(w.Thread, w.Root) }); err != nil || busy == 0 {
		return err
	}
	return &Wait{
		For: ForWork, Reason: "an earlier turn of its conversation is not finished", root: busy,
		holds: func(v *journal.View) bool { return v.BusyBefore(w.Thread, w.Root) == busy },
	}
}

// Turns returns up to n earlier turns of the input's conversation, oldest first,
// and then the turn that the input itself belongs to.
func (in *Activation) Turns(n int) (turns []Turn, err error) {
	err = in.view(func(v *journal.View, w journal.Work) {
		for _, root := range append(v.EarlierRoots(w.Thread, w.Input.Root, n), v.Version(w.Input.Root)) {
			turn := Turn{
				Root: topology.File{Path: root.Path, Content: v.Load(root.Content)},
				Time: time.Unix(0, root.Time).In(in.Now.Location()),
			}
			for _, s := range v.StepsUnder(root.ID) {
				if s.Effect && s.State == journal.Finished && s.Delivery != w.ID {
					turn.Effects = append(turn.Effects, stepRecord(v, s))
				}
			}
			turns = append(turns, turn)
		}
	})
	return turns, err
}
