package journal

// A tailed log is never replaced, and its file is not Myelin's to write again. So
// unlike other appends, its lines go as they grow old, and the log is what is left.

// isLog reports whether a file grows by appends from outside, as only a tailed one does.
func (p *purge) isLog(file File) bool {
	is, known := p.logs[file.Path]
	if !known {
		is = value[bool](&p.View, `SELECT `+isLogLines+` FROM versions WHERE id = ?`, file.Head)
		p.logs[file.Path] = is
	}
	return is
}

// isLogLines is true of a file's newest version if that is a log's.
const isLogLines = `(kind = 'append' AND cause = 0 AND node = '')`

// asLog returns a log's row as a purge is to see it. Nothing of it waits to be
// written, and it has been deleted if it has left the disk.
func asLog(file File) File {
	file.Live = file.Synced.Version == 0 || file.Synced.Stamp != Stamp{}
	file.Synced.Version = file.Head
	return file
}

// cut drops some of a log's lines. If earlier ones have to stay, it leaves an empty
// content in their place, so that the log begins after it and has no holes.
func (p *purge) cut(v Version) {
	if !p.hasEarlier(v) {
		p.remove(v)
	} else if v.Kind != Write || v.Size > 0 || !v.IsRemnant() {
		p.dropDeliveries(v)
		p.detach(v)
		p.changed++
		p.exec(`UPDATE versions SET kind = 'write', untrusted = '', size = 0, hash = ?, body = NULL WHERE id = ?`, Hash(nil), v.ID)
	}
}

// ReadWhole shows visit the deliveries that may rest on all of a log: those that
// were fed one and are unfinished, and those that have read anything under a root
// with unfinished work, which may have been passed a reference. visit must not use the view.
func (v *View) ReadWhole(visit func(*Delivery)) {
	each(v, (*Delivery).fields, visit, `WITH u AS (SELECT id, root FROM deliveries WHERE id IN `+unfinishedIDs+`)
		SELECT `+deliveryColumns+` FROM u CROSS JOIN deliveries d ON d.id = u.id WHERE d.first = 1 OR d.pins != ''
		UNION ALL SELECT `+deliveryColumns+` FROM (SELECT DISTINCT root FROM u WHERE root != 0) r
		CROSS JOIN deliveries d INDEXED BY deliveries_by_root ON d.root = r.root AND d.root != 0 WHERE d.pins != '' AND d.state = 'done'`)
}
