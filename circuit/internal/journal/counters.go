package journal

type counter struct{ node, name string }

// Count adds to one of a node's running sums.
func (tx *Tx) Count(node, name string, n int64) { tx.counts[counter{node, name}] += n }

func (tx *Tx) saveCounts() {
	for c, n := range tx.counts {
		tx.exec(`INSERT INTO counters VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = value + excluded.value`, c.node, c.name, n)
	}
}

// Counter returns one of a node's running sums.
func (v *View) Counter(node, name string) int64 {
	return value[int64](v, `SELECT value FROM counters WHERE node = ? AND name = ?`, node, name)
}

// Spent returns how much of a budget is used on a day.
func (v *View) Spent(budget, day string) int64 {
	return value[int64](v, `SELECT amount FROM spent WHERE budget = ? AND day = ?`, budget, day)
}

// Spend adds to that. Unlike a count, it is seen within its own transaction.
func (tx *Tx) Spend(budget, day string, amount int64) {
	tx.exec(`INSERT INTO spent VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET amount = amount + excluded.amount`, budget, day, amount)
}
