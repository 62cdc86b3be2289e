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
