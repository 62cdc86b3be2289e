package folder

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// recover judges each path that a crash left unsynced. One that is missing,
// older or torn is written again. Anything else there is a person's edit, which
// the first scan finds.
func (t *Tree) recover() error {
	if err := t.syncOwnFolders(); err != nil {
		return err
	}
	for _, m := range t.settings().Mounts {
		if m.Writable {
			lost, _, err := t.hasLost(&m)
			if err != nil {
				return err
			}
			t.late[m.Name] = lost
		}
	}
	unwritten, err := t.judgeAll(func(m *topology.Mount) bool { return m == nil || !t.late[m.Name] })
	for _, v := range unwritten {
		t.Follow(v)
	}
	return err
}

// recoverLate is recover for a mount that was suspended then. Nothing else touches it before.
func (t *Tree) recoverLate(late *topology.Mount) error {
	if !t.isLate(late) {
		return nil
	}
	unwritten, err := t.judgeAll(func(m *topology.Mount) bool { return m != nil && m.Name == late.Name })
	stage := filepath.Join(late.Path, stageName)
	if info, _ := lstat(stage); err == nil && info != nil && late.Writable {
		err = t.clearStage(stage)
	}
	if err != nil {
		return err
	}
	t.mu.Lock()
	delete(t.late, late.Name)
	t.mu.Unlock()
	for _, v := range unwritten {
		t.Follow(v)
	}
	return nil
}

func (t *Tree) isLate(m *topology.Mount) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.late[m.Name]
}

// judgeAll returns the versions that are to be written again. The circuit's own
// folder counts as a nil mount.
func (t *Tree) judgeAll(in func(*topology.Mount) bool) (unwritten []journal.Version, err error) {
	err = t.Journal.Read(func(v *journal.View) {
		for _, row := range v.Unsynced() {
			if head := v.Version(row.Head); in(t.mountOf(row.Path)) && t.judge(v, row, head) {
				unwritten = append(unwritten, head)
			}
		}
	})
	return unwritten, err
}

func (t *Tree) judge(v *journal.View, row journal.File, head journal.Version) (unwritten bool) {
	// A mount's own files are its owner's to keep safe: whatever is there now is the truth.
	if m := t.mountOf(row.Path); m != nil && (!m.Writable || v.Found(head)) || t.unmounted(v, row.Path, head.ID) {
		t.learn(row.Path, holding(head.ID, edited))
		return false
	}
	info, err := t.stat(row.Path)
	now := stampOf(info)
	if err != nil || now == absent {
		t.learn(row.Path, holding(row.Synced.Version, absent))
		return true
	}
	if now.Size > t.settings().MaxFile && head.Kind != journal.Append {
		return false
	}
	switch r, err := read(t.abs(row.Path), now); {
	case err != nil || r.moved:
	case v.Holds(head.ID, r.data):
		t.learn(row.Path, holding(head.ID, now))
	case !r.open && remnant(v, r.data, row.Synced.Version, head):
		k := holding(row.Synced.Version, now)
		k.torn = true
		t.learn(row.Path, k)
		return true
	case hasAppends(v, r.data, row.Synced.Version, head):
		t.learn(row.Path, holding(head.ID, edited))
	}
	return false
}

// syncOwnFolders makes the circuit's own folders durable. They may be new, and no sync of
// a file keeps the name of a folder above it.
func (t *Tree) syncOwnFolders() error {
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
