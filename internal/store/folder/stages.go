package folder

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/myelin/myelin/internal/store/journal"
)

// stagedFormat names a staged file by the version that it is for and the one
// that it replaces.
const stagedFormat = "%d-%d"

// stages is what a power cut could bring back to the stage folders. Recovery
// tells such a file from an edit by its version, which must not be purged first.
type stages struct {
	// Each folder and version has the round in which it was last noted.
	round    int
	folders  map[string]int
	versions map[int64]int
}

func newStages() stages { return stages{folders: map[string]int{}, versions: map[int64]int{}} }

// unstaged notes that a file which held a version has left its stage folder.
func (t *Tree) unstaged(name string, version int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := &t.stages
	s.folders[filepath.Dir(name)], s.versions[version] = s.round, s.round
}

// syncStages is for the holder of t.syncing.
func (t *Tree) syncStages() error {
	s := &t.stages
	t.mu.Lock()
	s.round++
	folders := slices.Sorted(maps.Keys(s.folders))
	t.mu.Unlock()
	if len(folders) == 0 {
		return nil
	}
	if err := t.Disk.Sync(folders...); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(s.folders, func(_ string, round int) bool { return round < s.round })
	maps.DeleteFunc(s.versions, func(_ int64, round int) bool { return round < s.round })
	return nil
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
	return t.Disk.Sync(folder) // with whatever a killed process removed
}
