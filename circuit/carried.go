package circuit

import "github.com/myelin/myelin/circuit/internal/journal"

// Carried reports whether an order has been carried out.
func (r *Reader) Carried(o Order) (carried bool, err error) {
	err = r.read(func(v *journal.View) { _, carried = v.Seen("order "+o.ID, 0) })
	return carried, err
}
