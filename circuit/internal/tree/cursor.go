package tree

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/myelin/myelin/circuit/internal/journal"
)

// markLength is how many bytes before a cursor tell its file from another.
const markLength = 256

// A cursor says how far a log has been read. It is committed with each append,
// under its inode so that it follows the file through a rotation, and under its
// path so that the next file there can find it.
type cursor struct {
	// Path is the name under which the file's lines are delivered: its first.
	Path   string `json:"path"`
	Inode  int64  `json:"inode"`
	Offset int64  `json:"offset"`
	// Mark is the hash of the bytes before Offset.
	Mark []byte `json:"mark"`
}

func pathNote(path string) string { return "tail " + path }

func inodeNote(path string, inode int64) string {
	if inode == 0 { // the system has none
		return pathNote(path)
	}
	mount, _, _ := strings.Cut(path, "/")
	return fmt.Sprint("tail ", mount, " ", inode)
}

// loadCursor returns one with no path if there is none.
func (t *Tree) loadCursor(note string) (c cursor, err error) {
	err = t.Journal.Read(func(v *journal.View) {
		if text := v.Meta(note); text != "" {
			v.Fail(json.Unmarshal([]byte(text), &c))
		}
	})
	return c, err
}

// save stores the cursor of the file that lies at path.
func (c cursor) save(tx *journal.Tx, path string) {
	text, _ := json.Marshal(c) // it is plain data
	tx.SetMeta(inodeNote(path, c.Inode), string(text))
	if c.Path == path {
		tx.SetMeta(pathNote(path), string(text))
	}
}

// fits reports whether the file at path goes on from the cursor. It does not after
// a truncation, or when its inode has been used again. Where nothing has been
// read yet, only the name can tell.
func (c cursor) fits(f *os.File, path string) bool {
	if c.Offset == 0 {
		return c.Path != "" && (path == c.Path || rotatedFrom(path, c.Path))
	}
	return bytes.Equal(c.Mark, markAt(f, c.Offset))
}

// markAt returns nil if the file is shorter than offset.
func markAt(f *os.File, offset int64) []byte {
	before := make([]byte, min(offset, markLength))
	if _, err := f.ReadAt(before, offset-int64(len(before))); err != nil {
		return nil
	}
	return journal.Hash(before)
}

// atLastLine returns a cursor after the last whole line among a file's first size bytes.
func atLastLine(f *os.File, path string, size int64) cursor {
	end := make([]byte, min(size, tailChunk))
	start := size - int64(len(end))
	n, _ := f.ReadAt(end, start) // what cannot be read here fails again as it is tailed
	offset := start + int64(bytes.LastIndexByte(end[:n], '\n')+1)
	return cursor{Path: path, Offset: offset, Mark: markAt(f, offset)}
}
