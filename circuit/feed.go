package circuit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/myelin/myelin/circuit/internal/journal"
	"github.com/myelin/myelin/circuit/internal/tree"
	"github.com/myelin/myelin/topology"
)

// prepareFeed records the files that were only seen so far.
func (c *Circuit) prepareFeed(ctx context.Context, o Order) (act, error) {
	m := c.wiring.Load().member(o.Node)
	if m == nil {
		return nil, fmt.Errorf("there is no node %q to feed", o.Node)
	}
	only, err := topology.ParsePattern(cmp.Or(o.Path, "**"))
	if err != nil {
		return nil, err
	}
	for _, p := range m.Watch {
		paths, err := c.tree.Unrecorded(ctx, p)
		if err == nil {
			err = c.tree.RefreshAll(ctx, slices.DeleteFunc(paths, func(path string) bool { return !only.Match(path) }))
		}
		if err != nil && !errors.Is(err, tree.ErrUnsettled) { // such a file is delivered when it has settled
			return nil, err
		}
	}
	return func(tx *journal.Tx, _ Order) (fed int) {
		var heads []int64
		for f := range m.watched(&tx.View) {
			if !f.Live || !only.Match(f.Path) {
				continue
			}
			if queued := tx.Awaiting(m.ID, f.Head); queued == 0 {
				heads = append(heads, f.Head)
			} else if o.Fresh {
				tx.Freshen(queued)
			}
		}
		slices.Sort(heads)
		for _, head := range heads {
			if v := tx.Version(head); v.Node != m.ID {
				p, _ := m.Match(v.Path)
				d := c.deliverTo(tx, watcher{m, p}, v, false)
				if o.Fresh {
					tx.Freshen(d.ID)
				}
				if v.Kind == journal.Append {
					tx.StandFor(d.ID, 1) // the whole file, and not only its last addition
				}
				fed++
			}
		}
		return fed
	}, nil
}

func (c *Circuit) prepareRollback(ctx context.Context, o Order) (act, error) {
	if err := c.wiring.Load().writable(o.Path); err != nil {
		return nil, err
	}
	if err := c.tree.Refresh(ctx, o.Path, true); err != nil {
		return nil, err
	}
	data, err := c.Content(o.Path, o.Version)
	if err != nil {
		return nil, err
	}
	content, err := c.journal.Store(data)
	label := c.label(o.Path, data)
	return func(tx *journal.Tx, _ Order) int {
		v := c.write(tx, tx.File(o.Path), journal.Version{Kind: journal.Write, Content: content, Thread: label.Thread})
		c.admit(tx, v, label)
		return int(v.Number)
	}, err
}
