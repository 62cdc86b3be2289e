package circuit

import (
	"context"

	"github.com/myelin/myelin/internal/store/folder"
	"github.com/myelin/myelin/internal/store/journal"
)

// Confirm takes the files that the suspended mount named by Path has lost as deleted.
const Confirm Verb = "confirm"

func (c *Circuit) prepareConfirm(ctx context.Context, o Order) (act, error) {
	var deleted int
	// An order that a crash left in the spool must not confirm a later loss.
	_, carried, err := c.Carried(o)
	if tree, ok := c.tree.(*folder.Tree); ok && err == nil && !carried {
		deleted, err = tree.Confirm(ctx, o.Path)
	}
	return func(*journal.Tx, Order) int { return deleted }, err
}
