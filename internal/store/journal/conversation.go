package journal

// ThreadBefore returns the last n roots of a thread with an id below before, newest first.
func (v *View) ThreadBefore(thread string, before int64, n int) []Version {
	return all(v, (*Version).fields, selectVersions+`INDEXED BY roots_by_thread
		WHERE thread = ? AND thread != '' AND depth = 0 AND id < ? AND kind != 'delete' ORDER BY id DESC LIMIT ?`, thread, before, n)
}
