package circuit

import (
	"context"

	"github.com/myelin/myelin/circuit/internal/journal"
	"github.com/myelin/myelin/circuit/internal/tree"
)

// Confirm takes the files that the suspended mount named by Path has lost as deleted.
const Confirm Verb = "confirm"

func (c *Circuit) prepareConfirm(ctx context.Context, o Order) (act, error) {
	var deleted int
	// An order that a crash left in the spool must not confirm a later loss.
	_, carried, err := c.Carried(o)
	if folder, ok := c.tree.(*tree.Tree); ok && err == nil && !carried {
		deleted, err = folder.Confirm(ctx, o.Path)
	}
	return func(*journal.Tx, Order) int { return deleted }, err
}
