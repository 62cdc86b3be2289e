package circuit

import (
	"errors"
	"slices"

	"github.com/myelin/myelin/circuit/internal/journal"
	"github.com/myelin/myelin/topology"
)

// New results do not wait for the work on old ones. An activation deletes the
// stale outputs that are free, and leaves the rest to a sweep: one more delivery
// of its input, with no pattern and no root, for which the node is not called.

var errSwept = errors.New("it only deleted outputs that were left over")

// leftovers returns, for a node that mirrors, the deletions of what it made from
// earlier versions of its input and does not make now.
func (a *attempt) leftovers(kept []write) ([]write, error) {
	if !a.node.Mirror || a.work.Input.Kind == journal.Append {
		return nil, nil
	}
	stale, _, err := a.stale(func(out journal.Version) bool {
		return slices.ContainsFunc(kept, func(w write) bool { return w.path == out.Path || w.spare == out.Path })
	})
	return stale, err
}

// stale returns the deletions of the input's outputs that are not to be kept, and
// the wait for one that other work needs. A file that anyone else has written
// since is spared.
func (a *attempt) stale(keep func(journal.Version) bool) (stale []write, needed *Wait, err error) {
	var free []journal.Version
	if err := a.runner.journal.Read(func(v *journal.View) {
		for _, out := range v.StillMadeFrom(a.work.Delivery) {
			if isProduct(out) && !keep(out) && !errors.As(awaitRelease(v, out.Path), &needed) {
				free = append(free, out)
			}
		}
	}); err != nil {
		return nil, nil, err
	}
	for _, out := range free {
		w, err := a.erasure(out)
		if err != nil {
			return nil, nil, err
		}
		stale = append(stale, w)
	}
	a.unswept = needed != nil
	return stale, needed, nil
}

func (a *attempt) isSweep() bool {
	return a.work.Pattern == "" && a.node.Gathering == topology.OneByOne
}

// nextSweep queues a sweep, unless a later version is there to do its job.
func (a *attempt) nextSweep(tx *journal.Tx) {
	if w := a.work; a.unswept && !tx.HasOpen(w.Node, w.Path) {
		tx.Enqueue(journal.Delivery{Node: w.Node, Version: w.Version, Path: w.Path, Key: w.Key}, true)
	}
}

// sweep deletes what has come free. It waits for the rest, but holds up no later version.
func (a *attempt) sweep() ([]write, error) {
	var activation int64
	var followed bool
	if err := a.runner.journal.Read(func(v *journal.View) {
		followed = v.Follower(a.work.Delivery) != 0
		for _, d := range v.DeliveriesOf(a.work.Version) {
			if d.Node == a.work.Node && d.Pattern != "" && d.ID < a.work.ID {
				activation = d.ID
			}
		}
	}); err != nil {
		return nil, err
	}
	if followed || !a.node.Mirror {
		return nil, errSwept
	}
	stale, needed, err := a.stale(func(out journal.Version) bool { return out.Cause == activation })
	if err != nil {
		return nil, err
	}
	if len(stale) > 0 || needed == nil {
		return stale, errSwept
	}
	holds := needed.holds
	needed.holds = func(v *journal.View) bool { return holds(v) && v.Follower(a.work.Delivery) == 0 }
	return nil, needed
}
