package folder

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// A mount that enters or leaves the topology has not gained or lost its files.
// These notes in the journal keep the two apart.
const (
	startedNote = "started"
	namesNote   = "mounts"     // those of the last topology, between slashes
	seenNote    = "mount "     // set once its files have been seen
	leftNote    = "unmounted " // the newest version of any file when it last left
	awayNote    = "away"       // the time at which each left
)

// shortAbsence is how long a mount may be out of the topology, as in a file that
// is half saved, and come back as if it had never left.
const shortAbsence = 10 * time.Minute

var errAway = errors.New("its mount has left the topology; if that is not back within ten minutes, or at a restart, it goes to data/kernel/")

// noteMounts records which mounts have left. At a project's first start, all that
// is in its mounts is new.
func (t *Tree) noteMounts(mounts []topology.Mount) error {
	away, now := map[string]time.Time{}, t.Owner.Now()
	if err := t.loadNote(awayNote, &away); err != nil {
		return err
	}
	var names []string
	for _, m := range mounts {
		names = append(names, m.Name)
	}
	return t.Journal.Write(func(tx *journal.Tx) {
		away := maps.Clone(away)
		for _, name := range names {
			if since, back := away[name]; back && !isShort(now.Sub(since)) {
				tx.DropMeta(seenNote + name)
			} else if tx.Meta(startedNote) == "" {
				tx.SetMeta(seenNote+name, "seen")
			}
			delete(away, name)
		}
		for name := range strings.SplitSeq(tx.Meta(namesNote), "/") {
			if name != "" && !slices.Contains(names, name) {
				away[name] = now
				tx.DropMeta(suspendedNote + name)
				tx.SetMeta(leftNote+name, strconv.FormatInt(tx.LastVersion(), 10))
			}
		}
		text, err := json.Marshal(away)
		tx.Fail(err)
		tx.SetMeta(awayNote, string(text))
		tx.SetMeta(startedNote, "yes")
		tx.SetMeta(namesNote, strings.Join(names, "/"))
		tx.After(func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			maps.Copy(t.away, away) // one that is back stays listed, since the settings have it only later
		})
	})
}

func isShort(absence time.Duration) bool { return absence >= 0 && absence < shortAbsence }

// justLeft reports whether a path lay in a mount that may be back in a moment.
// What is known of its files is kept meanwhile.
func (t *Tree) justLeft(path string) bool {
	top, _, _ := strings.Cut(path, "/")
	t.mu.Lock()
	since, left := t.away[top]
	t.mu.Unlock()
	return left && t.mountOf(path) == nil && isShort(t.Owner.Now().Sub(since))
}

// awaitsMount reports whether a write is for a mount that a reload has just taken away.
func (t *Tree) awaitsMount(path string) bool {
	top, _, _ := strings.Cut(path, "/")
	t.mu.Lock()
	wasWritable := t.wasWritable[top]
	t.mu.Unlock()
	return wasWritable && t.justLeft(path)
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
