package tree

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/myelin/myelin/circuit/internal/journal"
)

// stagedFormat names a staged file by the version that it is for and the one
// that it replaces.
const stagedFormat = "%d-%d"

// recover judges each path that a crash left unsynced. One that is missing,
// older or torn is written again. Anything else there is a person's edit, which
// the first scan finds.
func (t *Tree) recover() error {
	if err := t.ground(); err != nil {
		return err
	}
	return t.Journal.Read(func(v *journal.View) {
		for _, row := range v.Unsynced() {
			head := v.Version(row.Head)
			// A mount's own files are its owner's to keep safe: whatever is there now is the truth.
			if m := t.mountOf(row.Path); m != nil && (!m.Writable || head.Node == "") || t.unmounted(v, row.Path, head.ID) {
				t.learn(row.Path, holding(head.ID, edited))
				continue
			}
			info, err := t.stat(row.Path)
			now := stampOf(info)
			if err != nil || now == absent {
				t.learn(row.Path, holding(row.Synced.Version, absent))
				t.Follow(head)
				continue
			}
			if now.Size > t.settings().MaxFile && head.Kind != journal.Append {
				continue
			}
			switch r, err := read(t.abs(row.Path), now); {
			case err != nil || r.moved:
			case v.Holds(head.ID, r.data):
				t.learn(row.Path, holding(head.ID, now))
			case !r.open && remnant(v, r.data, row.Synced.Version, head):
				k := holding(row.Synced.Version, now)
				k.torn = true
				t.learn(row.Path, k)
				t.Follow(head)
			case hasAppends(v, r.data, row.Synced.Version, head):
				t.learn(row.Path, holding(head.ID, edited))
			}
		}
	})
}

// ground makes the circuit's own folders durable. They may be new, and no sync of
// a file keeps the name of a folder above it.
func (t *Tree) ground() error {
	if err := os.MkdirAll(t.Dir, 0o777); err != nil {
		return err
	}
	var names []string
	for _, own := range t.Skip {
		names = append(names, own, filepath.Dir(own))
	}
	slices.Sort(names)
	return t.Disk.Sync(slices.Compact(names)...)
}

// edited is a stamp that no file has, so that the first scan takes a look.
var edited = journal.Stamp{Size: -1}

// hasAppends reports whether the appends after the synced version had reached
// the file before it was edited. If not, they are added after the edit.
func hasAppends(v *journal.View, data []byte, synced int64, head journal.Version) bool {
	if !v.OnlyAppended(head.Path, synced) {
		return false
	}
	added := v.Joined(synced+1, head)
	return bytes.Count(data, added) > bytes.Count(v.Whole(v.Version(synced)), added)
}

// remnant reports whether data is what a crash can leave of the versions from
// the synced one up to last: the first whole, or any of the others whole or torn.
func remnant(v *journal.View, data []byte, synced int64, last journal.Version) bool {
	if v.Holds(synced, data) {
		return true
	}
	versions := v.History(last.Path, synced)
	for i, at := range versions {
		if at.ID > last.ID {
			break
		}
		// What precedes an append is a prefix of it, and needs no look of its own.
		grows := at.ID < last.ID && versions[i+1].Kind == journal.Append
		if at.Kind != journal.Delete && !grows && torn(data, v.Whole(at)) {
			return true
		}
	}
	return false
}

// torn reports whether data is whole with its end cut off, or parts of it zeroed.
func torn(data, whole []byte) bool {
	if len(data) > len(whole) {
		return false
	}
	if bytes.HasPrefix(whole, data) {
		return true
	}
	for i, b := range data {
		if b != whole[i] && b != 0 {
			return false
		}
	}
	return true
}

// leftover reports whether a staged file holds nothing that the journal lacks.
// The version that it displaced may never have been synced, and so may be torn,
// and an edit may have been rescued from it already, as a later version.
func leftover(v *journal.View, data []byte, over int64, path string) bool {
	return torn(data, v.Whole(v.Version(over))) || remnant(v, data, over, v.Version(v.File(path).Head))
}

// clearStage empties a stage folder after a crash. Each file in it was about to
// be placed, or had just been displaced and may hold an edit.
func (t *Tree) clearStage(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Log.Warn().Err(err).Msg("cannot read the folder in which files are staged")
	}
	for _, entry := range entries {
		var id, over int64
		name := filepath.Join(folder, entry.Name())
		info, _ := lstat(name)
		if _, err := fmt.Sscanf(entry.Name(), stagedFormat, &id, &over); err != nil || stampOf(info) == absent {
			continue
		}
		r, err := read(name, stampOf(info))
		if err != nil {
			return err
		}
		var v journal.Version
		var ours bool
		if err := t.Journal.Read(func(view *journal.View) {
			v = view.Version(id)
			ours = v.ID != 0 && !r.open && leftover(view, r.data, over, v.Path)
		}); err != nil {
			return err
		}
		switch {
		case ours:
			err = os.Remove(name)
		case v.ID != 0:
			// Under a name of its own, since the version may be staged again.
			kept := fmt.Sprintf("%s.%d", name, stampOf(info).Inode)
			if err = os.Rename(name, kept); err == nil {
				t.keep(v.Path, displaced{name: kept, was: holding(over, absent)})
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
