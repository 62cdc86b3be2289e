package folder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/myelin/myelin/internal/store/journal"
)

// A folder that has been run further than its journal knows holds work that is done.
// The journal inherits it: what differs is recorded, and wakes nobody.
const (
	// inheritsNote is set for a mount, or with no name for the circuit's own folder,
	// until it has been inherited. It holds the journal's last version before that.
	inheritsNote = "inherits "
	// inheritedNote holds the versions before and after the circuit's own folder was.
	inheritedNote = "inherited"
)

// HasStarted reports whether a tree has ever followed this journal.
func HasStarted(v *journal.View) bool { return v.Meta(startedNote) != "" }

// WasWritten reports whether any circuit has written a file in a folder.
func WasWritten(dir string) bool {
	info, _ := lstat(filepath.Join(dir, stageName))
	return info != nil
}

// Inherit has a mount, or with no name the circuit's own folder, inherited when it is next found.
func Inherit(tx *journal.Tx, mount string) {
	tx.SetMeta(inheritsNote+mount, strconv.FormatInt(tx.LastVersion(), 10))
}

// Inherited returns the versions that came of inheriting the circuit's own folder: after one, up to another.
func Inherited(v *journal.View) (after, upTo int64) {
	_, _ = fmt.Sscan(v.Meta(inheritedNote), &after, &upTo) // there may be none
	return after, upTo
}

// inherit comes before the first scan of a folder. If it is cut off, it goes on at the next start.
func (t *Tree) inherit(folder string) error {
	var after string
	if err := t.Journal.Read(func(v *journal.View) { after = v.Meta(inheritsNote + folder) }); err != nil || after == "" {
		return err
	}
	if err := t.disownStage(folder); err != nil {
		return err
	}
	s, err := t.compare(folder, false, false)
	if err != nil {
		return err
	}
	paths := make([]string, len(s.changed))
	for i, f := range s.ordered() {
		paths[i] = f.path
	}
	if m := t.mountOf(folder); m != nil && m.Tail {
		err = t.inheritLogs(paths)
	} else {
		err = t.inheritFiles(paths)
	}
	if err == nil {
		err = t.Sync()
	}
	if err != nil {
		return err
	}
	if len(paths) > 0 {
		t.Log.Warn().Str("folder", t.abs(folder)).Int("files", len(paths)).Msg("the journal is new, or older than this folder, " +
			"so the files that it did not know count as handled; `myelin feed NODE` hands a node those that it watches, and `myelin feed NODE GLOB` some of them")
	}
	return t.Journal.Write(func(tx *journal.Tx) {
		if tx.DropMeta(inheritsNote + folder); folder == "" {
			tx.SetMeta(inheritedNote, fmt.Sprint(after, " ", tx.LastVersion()))
		}
	})
}

// disownStage renames what another journal left staged, whose numbers mean other files in this one.
func (t *Tree) disownStage(folder string) error {
	if m := t.mountOf(folder); m != nil && !m.Writable {
		return nil
	}
	const prefix = "left-"
	stage := filepath.Join(t.abs(folder), stageName)
	entries, _ := os.ReadDir(stage) // there may be none
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, prefix) {
			if err := os.Rename(filepath.Join(stage, name), filepath.Join(stage, prefix+name)); err != nil {
				return err
			}
		}
	}
	return t.Disk.Sync(stage)
}

func (t *Tree) inheritFiles(paths []string) error {
	for batch := range slices.Chunk(paths, 512) {
		var found []*finding
		for _, path := range batch {
			f, err := t.inheritFile(path)
			if err != nil {
				return err
			} else if f != nil {
				found = append(found, f)
			}
		}
		if err := t.record(found); err != nil {
			return err
		}
	}
	return nil
}

// inheritFile needs no claim, since nothing looks at a folder before its first scan. It
// records the content where it can, so that a later touch or copy is not taken for a change.
func (t *Tree) inheritFile(path string) (*finding, error) {
	k, err := t.known(path)
	info, hidden := t.stat(path)
	if err != nil || hidden != nil || t.LeftOut(path) {
		return nil, err
	}
	c := Change{Path: path, Stamp: stampOf(info), Old: true}
	switch {
	case c.Stamp == absent && k.recorded:
		c.Kind = journal.Delete
		return t.take(c)
	case c.Stamp != absent && c.Stamp.Size <= t.settings().MaxFile && (k.recorded || t.Owner.Wants(path)):
		r, unreadable := read(t.abs(path), c.Stamp)
		if r.moved || r.open {
			return nil, nil // it is changing now, which no earlier run has seen
		}
		same := unreadable != nil
		if err := t.Journal.Read(func(v *journal.View) { same = same || v.Holds(k.Version, r.data) }); err != nil {
			return nil, err
		}
		if !same {
			c.Kind, c.Data = journal.Write, r.data
			return t.take(c)
		}
	}
	k.Stamp = c.Stamp
	t.learn(path, k)
	return nil, nil
}

// inheritLogs has each log go on from its end, as one does that was there before its mount.
func (t *Tree) inheritLogs(paths []string) error {
	for _, path := range paths {
		k, err := t.known(path)
		if err != nil {
			return err
		}
		info, _ := t.stat(path) // one that cannot be looked at counts as gone
		k.Stamp = stampOf(info)
		err = t.setNotes(map[string]string{pathNote(path): "", inodeNote(path, k.Stamp.Inode): "", archivesNote(path): ""})
		if err == nil && k.recorded && k.Stamp != absent { // any other is merely seen, which says as much
			err = t.skipToEnd(path)
		}
		if err != nil {
			return err
		}
		t.learn(path, k)
	}
	return nil
}

func (t *Tree) skipToEnd(path string) error {
	f, err := t.openLog(path)
	if err != nil {
		return err
	}
	defer f.close()
	if _, err := t.finishRotated(cursor{Path: path}, f, absent); err != nil { // which only notes the archives
		return err
	}
	c := atLastLine(f, t.codecOf(f), f.size)
	c.Inode = f.stamp.Inode
	return t.advance(f, c)
}
