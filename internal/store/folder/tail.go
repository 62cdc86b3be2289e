package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/myelin/myelin/internal/store/disk"
	"github.com/myelin/myelin/internal/store/journal"
)

// tailChunk is the most that one append holds. A longer line is cut, and its rest left out.
const tailChunk = 256 << 10

// lastLineWait is how long a line with no newline waits for the rest, in a log that nobody has open.
const lastLineWait = time.Minute

// tail records the whole lines that are new in a claimed file of a tailed mount.
func (t *Tree) tail(path string, now journal.Stamp, k known) (err error) {
	if now == k.Stamp && now != absent && k.Version != 0 {
		return nil
	}
	if log := logOf(path); log != path && now != k.Stamp && now != absent {
		t.hint(log, maybe) // it may have come and gone unseen
	}
	taken := now
	if now == absent {
		err = t.finishGone(path, k)
	} else if !isPacked(path) {
		taken, err = t.follow(path, now, k)
	}
	if errors.Is(err, errRotating) {
		t.unsettle(path, now, maybe)
		return nil
	} else if err != nil {
		return err
	}
	var head int64
	if err := t.Journal.Read(func(v *journal.View) { head = v.File(path).Head }); err != nil {
		return err
	}
	if learned := (known{OnDisk: journal.OnDisk{Version: head, Stamp: taken}, recorded: head != 0}); learned != k {
		t.learn(path, learned)
	}
	return nil
}

// finishGone reads the rest of a log that was rotated, and has no successor yet.
func (t *Tree) finishGone(path string, k known) error {
	last, err := t.lastCursor(path)
	if err == nil && last.Path == path && t.mayHaveArchives(last) {
		_, err = t.finishRotated(last, nil, k.Stamp)
	}
	return err
}

// follow reads on from wherever a file's cursor is. It returns the file's stamp as far
// as it has been taken, so that each scan looks again at one with a rest.
func (t *Tree) follow(path string, now journal.Stamp, k known) (taken journal.Stamp, err error) {
	f, err := t.openLog(path)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Log.Warn().Err(err).Msg("cannot read a log; let Myelin's user read it")
		}
		return k.Stamp, nil
	}
	defer f.close()
	if f.stamp.Inode != now.Inode {
		return k.Stamp, nil // it was rotated just now, which gives another hint
	}
	c, err := t.loadCursor(inodeNote(path, now.Inode))
	if err != nil {
		return k.Stamp, err
	}
	// A log of which nothing has been read cannot show that it was truncated, so its archives must.
	if !c.fits(f) || c.Offset == 0 && c.Path == path {
		if c, err = t.begin(f, k); err != nil || c.Path == "" {
			return now, err
		}
		c.Inode = now.Inode
		if err := t.advance(f, c); err != nil {
			return k.Stamp, err
		}
	}
	if c.Offset == 0 && c.Path != path && !t.isCaughtUp(c.Path) {
		t.hint(c.Path, maybe) // only its inode speaks for it, and older files may be unread
		return k.Stamp, nil
	}
	ended, err := t.hasEnded(f, c)
	if err != nil {
		return k.Stamp, err
	}
	more, err := t.readOn(f, &c, ended)
	if more {
		t.hint(path, maybe)
	}
	now.Size = c.Offset
	return now, err
}

// isCaughtUp reports whether a log's cursor is in the file that lies at its path.
func (t *Tree) isCaughtUp(log string) bool {
	f, err := t.openLog(log)
	if err != nil {
		return false
	}
	defer f.close()
	c, err := t.loadCursor(pathNote(log))
	return err == nil && c.Inode == f.stamp.Inode && c.fits(f) && (c.Offset > 0 || f.size == 0)
}

// hasEnded reports whether a file's writer has done with its last line: it has a
// successor, or it has long been at rest, as the log of a program that crashed is.
func (t *Tree) hasEnded(f *logFile, c cursor) (bool, error) {
	if time.Since(time.Unix(0, f.stamp.ModTime)) >= lastLineWait && disk.Closed(f.file) {
		return true, nil
	}
	if c.Path == f.name {
		return false, nil
	}
	successor, err := t.loadCursor(pathNote(c.Path))
	return successor.Inode != c.Inode && !disk.HasWriter(f.file), err
}

// begin returns the cursor for a file that has none, or one with no path if the
// file is not to be followed.
func (t *Tree) begin(f *logFile, k known) (cursor, error) {
	fresh := cursor{Path: f.name}
	last, err := t.lastCursor(f.name)
	if err != nil {
		return cursor{}, err
	}
	if archive, err := t.isArchive(f.name); err != nil || archive && (last.Path != f.name || last.Inode != f.stamp.Inode) {
		return cursor{}, err
	}
	if last.Path == f.name {
		goesOn, err := t.finishRotated(last, f, k.Stamp)
		if goesOn {
			return last, err
		}
		return fresh, err
	}
	if !t.Owner.Wants(f.name) {
		return cursor{}, nil
	}
	// The archives that are there already hold nothing new.
	if t.mayHaveArchives(fresh) {
		_, err = t.finishRotated(fresh, f, absent)
	} else {
		err = t.setNotes(map[string]string{archivesNote(f.name): "[]"})
	}
	if k.Version == 0 && k.Stamp.Inode == f.stamp.Inode && k.Stamp.Size <= f.size { // it was seen before it was wanted
		return atLastLine(f, t.codecOf(f), k.Stamp.Size), err
	}
	return fresh, err
}

func (t *Tree) codecOf(f *logFile) lineCodec {
	var encoding string
	if m := t.mountOf(f.name); m != nil {
		encoding = m.Encoding
	}
	return codecOf(f.head, encoding)
}

// readOn records one chunk and moves the cursor. It reports whether there may be
// another. ended says that the file will grow no more, so its last line needs no newline.
func (t *Tree) readOn(f *logFile, c *cursor, ended bool) (more bool, err error) {
	// The mark comes in the same read as the lines, since the file can be truncated at any time.
	marked := int(min(c.Offset, markLength))
	data := make([]byte, marked+int(max(0, min(f.size-c.Offset, tailChunk))))
	n, err := f.ReadAt(data, c.Offset-int64(marked))
	var fault error
	switch {
	case err == nil:
		more = c.Offset+int64(n-marked) < f.size
	case !isPacked(f.name) && errors.Is(err, io.EOF):
		return false, nil // the truncation gives another hint
	case !isPacked(f.name):
		return false, err
	case !errors.Is(err, io.EOF):
		fault = fmt.Errorf("%s cannot be unpacked to its end: %w; the rest of its lines are not read", f.name, err)
	}
	if n < marked || marked > 0 && !bytes.Equal(c.Mark, journal.Hash(data[:marked])) {
		return false, nil
	}
	if c.Offset == 0 && !bytes.HasPrefix(f.head, data[:min(n, headLength)]) {
		return false, nil // with no mark yet, this shows a truncation since its archives were looked at
	}
	codec, start := t.codecOf(f), marked
	if c.Offset%int64(len(codec.lf)) != 0 && n > marked { // the last release stopped in the middle of a UTF-16 newline
		start++
	}
	got := codec.split(chunk{
		data: data[start:n], afterCR: bytes.HasSuffix(data[:start], codec.cr), skipping: c.Skipping,
		unended: c.Unended, more: more, last: ended && !more,
	}, int(min(tailChunk, t.settings().MaxFile)))
	end := start + got.used
	if got.garbled && !c.Garbled && fault == nil {
		c.Garbled, fault = true, fmt.Errorf("%s has a line that is not text in UTF-8 or in its mount's encoding, and such lines are delivered with %c for what cannot be read; "+
			"give the mount the log's encoding, such as encoding: gbk", f.name, '\ufffd')
	}
	var changes []Change
	if len(got.text) > 0 {
		changes = append(changes, Change{Path: c.Path, Kind: journal.Append, Data: got.text})
	}
	if fault != nil {
		changes = append(changes, Change{Path: c.Path, Stamp: f.stamp, Fault: fault})
	}
	if end == marked && fault == nil {
		return false, nil
	}
	c.Offset, c.Mark = c.Offset+int64(end-marked), journal.Hash(data[max(0, end-markLength):end])
	c.Skipping, c.Unended, c.First = got.skipping, got.unended, f.firstLine()
	err = t.advance(f, *c, changes...)
	return err == nil && got.used > 0 && (more || end < n), err
}

// advance commits the cursor of a file, with what was read up to it.
// The file is synced first: if a power cut took it back behind its cursor, it would
// look truncated, and be read again from its start.
func (t *Tree) advance(f *logFile, c cursor, changes ...Change) error {
	commits := make([]func(*journal.Tx) int64, len(changes))
	for i, change := range changes {
		var err error
		if commits[i], err = t.Owner.Take(change); err != nil {
			return err
		}
	}
	_ = t.Disk.SyncOpen(f.file) // a log that cannot be synced, as on Windows, is still worth reading
	return t.Journal.Write(func(tx *journal.Tx) {
		for _, commit := range commits {
			commit(tx)
		}
		c.save(tx, f.name)
	})
}
