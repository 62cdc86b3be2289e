package circuit

import (
	"context"
	"fmt"

	"github.com/myelin/myelin/circuit/internal/journal"
)

// A Verb is something that an operator can tell a circuit to do.
type Verb string

// Retry queues the set-aside inputs of a node again, or those of every node.
const Retry Verb = "retry"

// An Order is an operator's request. It is plain data, so that it can wait on
// disk for a circuit that is not running.
type Order struct {
	// ID makes sure that the order is carried out once.
	ID   string `json:"id"`
	Verb Verb   `json:"verb"`
	Node string `json:"node,omitempty"`
}

// Carry carries out an order, and returns once that is durable.
func (c *Circuit) Carry(_ context.Context, o Order) error {
	var do func(*journal.Tx, Order)
	switch o.Verb {
	case Retry:
		do = c.retry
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

func (o Order) identity() string { return "order " + o.ID }

// Carried reports whether an order has been carried out.
func (r *Reader) Carried(o Order) (carried bool, err error) {
	err = r.read(func(v *journal.View) { _, carried = v.Seen(o.identity(), 0) })
	return carried, err
}
