package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/myelin/myelin/circuit/internal/disk"
	"github.com/myelin/myelin/circuit/internal/journal"
)

const (
	// tailChunk is the most that one append holds. A longer line is cut.
	tailChunk = 256 << 10
	// markLength is how many bytes before a cursor tell its file from another.
	markLength = 256
)

// A cursor says how far a log has been read. It is kept by inode, so that it
// follows the file through a rotation, and is committed with each append.
type cursor struct {
	// Path is the name under which the file's lines are delivered: its first.
	Path   string `json:"path"`
	Offset int64  `json:"offset"`
	// Mark is the hash of the bytes before Offset.
	Mark []byte `json:"mark"`
}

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
		if more, err := t.readOn(f, path, now, k); more || err != nil {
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

// readOn records one chunk, and reports whether there may be another.
func (t *Tree) readOn(f *os.File, path string, now journal.Stamp, k known) (more bool, err error) {
	mount, _, _ := strings.Cut(path, "/")
	byInode, byPath := fmt.Sprint("tail ", mount, " ", now.Inode), "tail "+path
	if now.Inode == 0 {
		byInode = byPath
	}
	c, found, err := t.findCursor(f, byInode, byPath)
	switch {
	case err != nil:
		return false, err
	case !found && !t.Owner.Wants(path):
		return false, nil
	case !found && k.Version == 0 && k.Stamp.Inode == now.Inode && k.Stamp.Size <= now.Size && c.Path == "":
		c = cursor{Path: path, Offset: k.Stamp.Size} // it was seen before it was wanted
	case !found:
		c = cursor{Path: path}
	}
	chunk := make([]byte, max(0, min(now.Size-c.Offset, tailChunk, t.settings().MaxFile)))
	n, err := f.ReadAt(chunk, c.Offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	more = n == len(chunk) && c.Offset+int64(n) < now.Size
	lines := chunk[:bytes.LastIndexByte(chunk[:n], '\n')+1]
	if len(lines) == 0 && more {
		lines = chunk
	}
	if len(lines) == 0 && found {
		return false, nil
	}
	c.Offset += int64(len(lines))
	c.Mark = markAt(f, c.Offset)
	note, _ := json.Marshal(c) // it is plain data
	commit, err := t.Owner.Take(Change{Path: c.Path, Kind: journal.Append, Data: lines})
	if err != nil {
		return false, err
	}
	return more, t.Journal.Write(func(tx *journal.Tx) {
		if len(lines) > 0 {
			commit(tx)
		}
		tx.SetMeta(byInode, string(note))
		if c.Path == path {
			tx.SetMeta(byPath, string(note))
		}
	})
}

// findCursor returns the first of the named cursors that fits the file. None does
// after a truncation, or when an inode is used again; the one by path does when
// the folder was copied. If none fits, the last that exists is returned.
func (t *Tree) findCursor(f *os.File, names ...string) (c cursor, fits bool, err error) {
	err = t.Journal.Read(func(v *journal.View) {
		for _, name := range names {
			if note := v.Meta(name); note != "" && !fits {
				v.Fail(json.Unmarshal([]byte(note), &c))
				fits = c.Offset > 0 && bytes.Equal(c.Mark, markAt(f, c.Offset)) || c.Offset == 0 && name == names[0]
			}
		}
	})
	return c, fits, err
}

// markAt returns nil if the file is shorter than offset.
func markAt(f *os.File, offset int64) []byte {
	before := make([]byte, min(offset, markLength))
	if _, err := f.ReadAt(before, offset-int64(len(before))); err != nil {
		return nil
	}
	return journal.Hash(before)
}
