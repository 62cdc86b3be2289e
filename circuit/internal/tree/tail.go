package tree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/myelin/myelin/circuit/internal/disk"
	"github.com/myelin/myelin/circuit/internal/journal"
)

// tailChunk is the most that one append holds. A longer line is cut.
const tailChunk = 256 << 10

// tail records the whole lines that are new in a claimed file of a tailed mount.
func (t *Tree) tail(path string, now journal.Stamp, k known) error {
	if now == k.Stamp {
		return nil
	}
	if now != absent {
		f, err := disk.Open(t.abs(path), os.O_RDONLY)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			t.Log.Warn().Err(err).Msg("cannot read a log; let Myelin's user read it")
			return nil
		}
		defer f.Close()
		if info, err := f.Stat(); err != nil || stampOf(info).Inode != now.Inode {
			return err // it was rotated just now, which gives another hint
		}
		if more, err := t.follow(f, path, now, k); more || err != nil {
			t.hint(path, maybe)
			return err
		}
	}
	var head int64
	if err := t.Journal.Read(func(v *journal.View) { head = v.File(path).Head }); err != nil {
		return err
	}
	t.learn(path, known{OnDisk: journal.OnDisk{Version: head, Stamp: now}, recorded: head != 0})
	return nil
}

// follow reads on from wherever a file's cursor is, and reports whether there may be more.
func (t *Tree) follow(f *os.File, path string, now journal.Stamp, k known) (more bool, err error) {
	c, err := t.loadCursor(inodeNote(path, now.Inode))
	if err != nil {
		return false, err
	}
	if !c.fits(f, path) {
		if c, err = t.begin(f, path, now, k); err != nil || c.Path == "" {
			return false, err
		}
		c.Inode = now.Inode
		if err := t.advance(f, path, c, func(*journal.Tx) int64 { return 0 }); err != nil {
			return false, err
		}
	}
	return t.readOn(f, path, now.Size, &c)
}

// begin returns the cursor for a file that has none, or one with no path if the
// file is not to be followed.
func (t *Tree) begin(f *os.File, path string, now journal.Stamp, k known) (cursor, error) {
	last, err := t.loadCursor(pathNote(path))
	if err != nil {
		return cursor{}, err
	}
	if last.Path != "" {
		renamed, err := t.finishRotated(last)
		if !renamed && last.fits(f, path) { // the folder was copied, or restored
			return last, err
		}
		return cursor{Path: path}, err
	}
	if archive, err := t.isArchive(path); archive || err != nil || !t.Owner.Wants(path) {
		return cursor{}, err
	}
	if k.Version == 0 && k.Stamp.Inode == now.Inode && k.Stamp.Size <= now.Size { // it was seen before it was wanted
		return atLastLine(f, path, k.Stamp.Size), nil
	}
	return cursor{Path: path}, nil
}

// readOn records one chunk and moves the cursor. It reports whether there may be another.
func (t *Tree) readOn(f *os.File, path string, size int64, c *cursor) (more bool, err error) {
	// The mark comes in the same read as the lines, since the file can be truncated at any time.
	marked := min(c.Offset, markLength)
	data := make([]byte, marked+max(0, min(size-c.Offset, tailChunk, t.settings().MaxFile)))
	if _, err := f.ReadAt(data, c.Offset-marked); errors.Is(err, io.EOF) {
		return false, nil // the truncation gives another hint
	} else if err != nil || marked > 0 && !bytes.Equal(c.Mark, journal.Hash(data[:marked])) {
		return false, err
	}
	chunk := data[marked:]
	more = c.Offset+int64(len(chunk)) < size
	lines := chunk[:bytes.LastIndexByte(chunk, '\n')+1]
	if len(lines) == 0 && more {
		lines = chunk
	}
	if len(lines) == 0 {
		return false, nil
	}
	end := marked + int64(len(lines))
	c.Offset, c.Mark = c.Offset+int64(len(lines)), journal.Hash(data[max(0, end-markLength):end])
	commit, err := t.Owner.Take(Change{Path: c.Path, Kind: journal.Append, Data: lines})
	if err == nil {
		err = t.advance(f, path, *c, commit)
	}
	return more && err == nil, err
}

// advance commits the cursor of the log at path, with what was read up to it.
// The log is synced first: if a power cut took it back behind its cursor, it would
// look truncated, and be read again from its start.
func (t *Tree) advance(f *os.File, path string, c cursor, commit func(*journal.Tx) int64) error {
	_ = t.Disk.SyncOpen(f) // a log that cannot be synced, as on Windows, is still worth reading
	return t.Journal.Write(func(tx *journal.Tx) {
		commit(tx)
		c.save(tx, path)
	})
}
