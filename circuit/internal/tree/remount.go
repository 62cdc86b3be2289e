package tree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/myelin/myelin/circuit/internal/journal"
	"github.com/myelin/myelin/topology"
)

// A mount that enters or leaves the topology has not gained or lost its files.
// These notes in the journal keep the two apart.
const (
	startedNote = "started"
	namesNote   = "mounts"     // those of the last topology, between slashes
	seenNote    = "mount "     // set once its files have been seen
	leftNote    = "unmounted " // the newest version of any file when it last left
)

// noteMounts records which mounts have left. At a project's first start, all that
// is in its mounts is new.
func (t *Tree) noteMounts(mounts []topology.Mount) error {
	return t.Journal.Write(func(tx *journal.Tx) {
		var names []string
		for _, m := range mounts {
			if names = append(names, m.Name); tx.Meta(startedNote) == "" {
				tx.SetMeta(seenNote+m.Name, "seen")
			}
		}
		for name := range strings.SplitSeq(tx.Meta(namesNote), "/") {
			if name != "" && !slices.Contains(names, name) {
				tx.SetMeta(seenNote+name, "")
				tx.SetMeta(suspendedNote+name, "")
				tx.SetMeta(leftNote+name, strconv.FormatInt(tx.LastVersion(), 10))
			}
		}
		tx.SetMeta(startedNote, "yes")
		tx.SetMeta(namesNote, strings.Join(names, "/"))
	})
}

func (t *Tree) seeIfNew(m *topology.Mount) error {
	var seen bool
	if err := t.Journal.Read(func(v *journal.View) { seen = v.Meta(seenNote+m.Name) != "" }); err != nil || seen {
		return err
	}
	if err := t.scanFolder(m.Name, false, true); err != nil {
		return err
	}
	if err := t.Sync(); err != nil {
		return err
	}
	return t.Journal.Write(func(tx *journal.Tx) {
		tx.SetMeta(seenNote+m.Name, "seen")
		t.Owner.Mounted(tx, m.Name)
	})
}

// unmounted reports whether a version lay in a mount that the topology has no
// more. Its file was not deleted, and what was made from it stays.
func (t *Tree) unmounted(v *journal.View, path string, version int64) bool {
	top, _, _ := strings.Cut(path, "/")
	last, err := strconv.ParseInt(v.Meta(leftNote+top), 10, 64)
	return err == nil && version <= last && t.mountOf(path) == nil
}

// remounted reports whether data is what a file held when it left with its mount,
// which is the only deletion that has a node and no cause.
func remounted(v *journal.View, version int64, data []byte) bool {
	last := v.Version(version)
	return last.Kind == journal.Delete && last.Node != "" && last.Cause == 0 && v.Holds(v.VersionAt(last.Path, last.ID-1).ID, data)
}
