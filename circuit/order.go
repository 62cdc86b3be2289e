package circuit

import (
	"context"
	"fmt"
	"slices"

	"github.com/myelin/myelin/circuit/internal/journal"
)

// A Verb is something that an operator can tell a circuit to do.
type Verb string

const (
	// Retry queues the set-aside inputs of Node again, or those of every node.
	Retry Verb = "retry"
	// Cancel stops all the work under the root of Path, and drops what was set aside.
	Cancel Verb = "cancel"
)

// An Order is an operator's request. It is plain data, so that it can wait on
// disk for a circuit that is not running.
type Order struct {
	// ID makes sure that the order is carried out once.
	ID   string `json:"id"`
	Verb Verb   `json:"verb"`
	Node string `json:"node,omitempty"`
	Path string `json:"path,omitempty"`
}

// Carry carries out an order, and returns once that is durable.
func (c *Circuit) Carry(_ context.Context, o Order) error {
	var do func(*journal.Tx, Order)
	switch o.Verb {
	case Retry:
		do = c.retry
	case Cancel:
		do = c.cancel
	default:
		return fmt.Errorf("this Myelin does not know the order %q; restart it with the version that gave the order", o.Verb)
	}
	return c.journal.Write(func(tx *journal.Tx) {
		c.once(tx, o.identity(), func() int64 { do(tx, o); return 0 })
	})
}

func (c *Circuit) retry(tx *journal.Tx, o Order) {
	for _, d := range tx.SetAside(o.Node) {
		tx.Reopen(d)
	}
}

func (c *Circuit) cancel(tx *journal.Tx, o Order) {
	for _, d := range unfinished(&tx.View, o.Path) {
		tx.Cancel(d.ID, c.now())
		tx.After(func() {
			if r := c.runner(d.Node); r != nil {
				r.interrupt(d.ID)
			}
		})
	}
}

// unfinished returns the work under the root of path that is open or set aside.
func unfinished(v *journal.View, path string) []journal.Delivery {
	return slices.DeleteFunc(v.Under(lastContent(v, path).Root), func(d journal.Delivery) bool {
		return !d.State.Open() && d.State != journal.Failed
	})
}

// Unfinished counts the inputs that [Cancel] would stop for a file.
func (r *Reader) Unfinished(path string) (n int, err error) {
	err = r.readFile(path, func(v *journal.View, _ journal.Version) { n = len(unfinished(v, path)) })
	return n, err
}

func (o Order) identity() string { return "order " + o.ID }

// Carried reports whether an order has been carried out.
func (r *Reader) Carried(o Order) (carried bool, err error) {
	err = r.read(func(v *journal.View) { _, carried = v.Seen(o.identity(), 0) })
	return carried, err
}
