package journal

// Seen reports whether identity was seen at or after since, and which version
// it became then, if any.
func (v *View) Seen(identity string, since int64) (version int64, ok bool) {
	found := all(v, whole[int64], `SELECT version FROM seen WHERE identity = ? AND time >= ?`, identity, since)
	if len(found) == 0 {
		return 0, false
	}
	return found[0], true
}

// See records that identity was seen now.
func (tx *Tx) See(identity string, now, version int64) {
	tx.exec(`INSERT OR REPLACE INTO seen VALUES (?, ?, ?)`, identity, now, version)
}
