package journal

import "time"

// RecomputeDueTimes has what a node has parked fit a clock that may have been set back to
// now. Its waits are judged afresh, and no backoff is left longer than it began:
// first after one attempt, doubling up to longest.
func (tx *Tx) RecomputeDueTimes(node string, now int64, first, longest time.Duration) {
	tx.exec(`UPDATE deliveries INDEXED BY open_by_due SET
		due = iif(state = 'backoff', min(due, ?2 + min(?3 << min(attempts - 1, 20), ?4)), due),
		started = iif(wait_for = 'clock', min(started, ?2), started)
		WHERE node = ?1 AND due IS NOT NULL AND due > ?2 AND (state = 'backoff' OR wait_for = 'clock' AND started > ?2)`,
		node, now, int64(first), int64(longest))
	tx.WakeAll(node)
	tx.wake(node)
}
