package journal

// OpenDeliveries returns all that are open, oldest first.
func (v *View) OpenDeliveries() []Delivery {
	return all(v, (*Delivery).fields, selectDeliveries+`INDEXED BY open_by_due WHERE due IS NOT NULL ORDER BY id`)
}
