package circuit

import (
	"slices"

	"github.com/myelin/myelin/circuit/internal/journal"
)

// leftovers returns, for a node that mirrors, the deletions of what it made from
// earlier versions of its input and does not make now. A file that anyone else
// has written since is spared.
func (a *attempt) leftovers(kept []write) (stale []write, err error) {
	if !a.node.Mirror || a.work.Input.Kind == journal.Append {
		return nil, nil
	}
	var made []journal.Version
	var wait error
	if err := a.runner.journal.Read(func(v *journal.View) {
		for _, out := range v.StillMadeFrom(a.work.Delivery) {
			if !isProduct(out) || slices.ContainsFunc(kept, func(w write) bool { return w.path == out.Path || w.spare == out.Path }) {
				continue
			}
			// New results do not wait for the work on old ones: the next version clears those.
			if needed := awaitRelease(v, out.Path); needed == nil {
				made = append(made, out)
			} else if a.work.Input.Kind == journal.Delete {
				wait = needed
			}
		}
	}); err != nil {
		return nil, err
	}
	if wait != nil {
		return nil, wait
	}
	for _, out := range made {
		w, err := a.erasure(out)
		if err != nil {
			return nil, err
		}
		stale = append(stale, w)
	}
	return stale, nil
}
