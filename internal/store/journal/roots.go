package journal

import "slices"

// FinishedRoots returns the ids of the last n roots that came from outside, were
// given to a node, and have no work that is open, set aside or cancelled. The
// oldest comes first.
func (v *View) FinishedRoots(n int) []int64 {
	ids := all(v, whole[int64], `SELECT id FROM versions v WHERE cause = 0 AND root = id AND kind != 'delete'
		AND (SELECT min(d.state IN ('done', 'skipped')) FROM deliveries d WHERE d.root = v.id AND d.root != 0)
		ORDER BY id DESC LIMIT ?`, n)
	slices.Reverse(ids)
	return ids
}
