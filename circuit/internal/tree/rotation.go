package tree

import (
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/myelin/myelin/circuit/internal/disk"
	"github.com/myelin/myelin/circuit/internal/journal"
)

var (
	// archiveName is how logrotate and its like name a log's earlier files.
	archiveName = regexp.MustCompile(`^(.+?)[.-]\d[\d._-]*(\.(gz|bz2|xz|zst))?$`)
	packedName  = regexp.MustCompile(`\.(gz|bz2|xz|zst)$`)
)

// rotatedFrom reports whether a name could be that of a log's earlier file, as
// app.log.1 and app-2030-01-01.log could for app.log.
func rotatedFrom(name, log string) bool {
	return name != log && strings.HasPrefix(name, strings.TrimSuffix(log, path.Ext(log))) && !packedName.MatchString(name)
}

// isArchive reports whether a file is a copy of a followed log, by its name. Its
// lines are delivered under the log's.
func (t *Tree) isArchive(name string) (bool, error) {
	parts := archiveName.FindStringSubmatch(name)
	if parts == nil {
		return false, nil
	}
	c, err := t.loadCursor(pathNote(parts[1]))
	return c.Path != "", err
}

// finishRotated reads the rest of the file that last was for, so that its lines
// come before its successor's. It looks beside the log, for the same inode or
// else for a copy. renamed is set if it is the same inode.
func (t *Tree) finishRotated(last cursor) (renamed bool, err error) {
	folder := path.Dir(last.Path)
	entries, _ := os.ReadDir(t.abs(folder)) // the scan reports a folder that cannot be read
	var copied string
	var copiedStamp journal.Stamp
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		info, _ := entry.Info()
		switch now := stampOf(info); {
		case now == absent || name == last.Path:
		case now.Inode != 0 && now.Inode == last.Inode:
			if renamed, err = t.finish(name, now, last); renamed || err != nil {
				return renamed, err
			}
		case last.Offset > 0 && now.Size >= last.Offset && now.ModTime > copiedStamp.ModTime && rotatedFrom(name, last.Path):
			copied, copiedStamp = name, now
		}
	}
	if copied != "" {
		_, err = t.finish(copied, copiedStamp, last)
	}
	return false, err
}

// finish reads a file to its end, if the cursor fits it.
func (t *Tree) finish(name string, now journal.Stamp, c cursor) (fits bool, err error) {
	f, err := disk.Open(t.abs(name), os.O_RDONLY)
	if err != nil {
		return false, nil //nolint:nilerr // it has moved on, and cannot hold up the log
	}
	defer f.Close()
	if !c.fits(f, name) {
		return false, nil
	}
	own, err := t.loadCursor(inodeNote(name, now.Inode))
	if own.Offset > c.Offset && own.fits(f, name) { // some was read under its new name
		c = own
	}
	c.Inode = now.Inode
	for more := err == nil; more; {
		more, err = t.readOn(f, name, now.Size, &c)
	}
	return true, err
}
