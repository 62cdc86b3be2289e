package folder

import (
	"errors"
	"os"
	"slices"

	"github.com/myelin/myelin/internal/store/journal"
)

// maxDisplaced is how many paths may have displaced files that wait for a sync.
const maxDisplaced = 1024

// A displaced file is one that a write moved out of the way. A person may have
// saved it just before, or may still have it open.
type displaced struct {
	name string
	was  known
}

func (t *Tree) keep(path string, d displaced) {
	t.mu.Lock()
	t.displaced[path] = append(t.displaced[path], d)
	t.mu.Unlock()
	if info, _ := lstat(d.name); stampOf(info) != d.was.Stamp {
		_ = t.reclaim(path, false) // the next sync tries again, and reports
	}
	// Removing a file can take longer than displacing it. A flood pays as it goes,
	// or each sync would have more to clear than the last, and come later.
	if other, ok := t.claimSurplus(); ok {
		_ = t.reclaim(other, true) // likewise
		t.release(other)
	}
}

// claimSurplus claims any path with displaced files, if there are too many. It
// never waits, since its caller has a claim already.
func (t *Tree) claimSurplus() (path string, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.displaced) > maxDisplaced {
		for path := range t.displaced {
			if !t.claimed[path] {
				t.claimed[path] = true
				return path, true
			}
		}
	}
	return "", false
}

// Compares reports whether a displaced file is still to be compared with this version of
// path, or would be after a power cut. Without the version, an edit could not be told from our own file.
func (t *Tree) Compares(path string, version int64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, mayReturn := t.stages.versions[version]
	return mayReturn || slices.ContainsFunc(t.displaced[path], func(d displaced) bool { return d.was.Version == version })
}

// reclaim records the edits among the files displaced from a claimed path. With
// final set it also reads those that look unchanged, and removes them if they are.
func (t *Tree) reclaim(path string, final bool) error {
	t.mu.Lock()
	all := t.displaced[path]
	t.mu.Unlock()
	if len(all) == 0 {
		return nil
	}
	var left []displaced
	var errs []error
	for _, d := range all {
		gone, err := t.reclaimOne(path, d, final)
		if errs = append(errs, err); !gone {
			left = append(left, d)
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.displaced[path] = left; left == nil {
		delete(t.displaced, path)
	}
	return errors.Join(errs...)
}

func (t *Tree) reclaimOne(path string, d displaced, final bool) (gone bool, err error) {
	info, err := lstat(d.name)
	now := stampOf(info)
	if err != nil || now == d.was.Stamp && !final {
		return false, err
	}
	if now == absent || now.Size > t.settings().MaxFile && now != d.was.Stamp {
		if info != nil {
			t.Log.Error().Str("path", path).Str("kept_at", d.name).Msg("a write displaced something that cannot be recorded")
		}
		return true, nil
	}
	r, err := read(d.name, now)
	if err != nil || r.moved || r.open {
		return false, err
	}
	var ours bool
	if err := t.Journal.Read(func(v *journal.View) {
		// With nothing whole to compare it with, its stamp has to do.
		ours = v.Holds(d.was.Version, r.data) || v.Holds(v.File(path).Head, r.data) ||
			now == d.was.Stamp && (d.was.torn || v.Version(d.was.Version).ID != d.was.Version)
	}); err != nil {
		return false, err
	}
	if !ours {
		if err := t.recordDisplaced(path, r.data); err != nil {
			return false, err
		}
	}
	defer t.unstaged(d.name, d.was.Version)
	return true, os.Remove(d.name)
}

// recordDisplaced records a displaced edit, which so comes back to the folder.
func (t *Tree) recordDisplaced(path string, data []byte) error {
	commit, err := t.Owner.Take(Change{Path: path, Kind: journal.Write, Data: data, Fault: fault(path, data), Displaced: true})
	if err != nil {
		return err
	}
	return t.Journal.Write(func(tx *journal.Tx) { commit(tx) })
}
