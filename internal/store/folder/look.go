package folder

import (
	"fmt"
	"slices"

	"github.com/myelin/myelin/internal/store/journal"
)

// eagerSize is the largest JSON file that is parsed at each of its writes, to
// see whether it is whole. A larger one is parsed when first seen and when settled.
const eagerSize = 1 << 20

// A finding is a change that is ready to be committed.
type finding struct {
	path    string
	stamp   journal.Stamp
	commit  func(*journal.Tx) int64
	version int64
	// retry leaves a file that was not read unknown, so that each scan tries it again.
	retry bool
	// plain is set for a sound new file, whose commit writes nothing to the folder.
	plain bool
}

// look compares a claimed path with what is known of it.
func (t *Tree) look(path string, h hint) (*finding, error) {
	info, err := t.stat(path)
	if err != nil {
		// A folder that cannot be entered hides its files. It has not deleted them.
		t.Log.Warn().Err(err).Msg("cannot look at a file")
		t.forget(path)
		return nil, nil
	}
	isDir, leftOut := info != nil && info.IsDir(), t.LeftOut(path)
	if isDir && !leftOut || t.watcher.has(path) {
		t.rescan(path)
	}
	m := t.mountOf(path)
	if m != nil && (m.Name == path || !t.available(m, info != nil)) {
		t.forget(path)
		t.rescan(m.Name)
		return nil, nil
	}
	if info == nil && t.justLeft(path) {
		t.forget(path)
		return nil, nil
	}
	k, err := t.known(path)
	if err != nil {
		return nil, err
	}
	if leftOut {
		if err := t.noteConflict(path, info != nil, isDir); err != nil {
			return nil, err
		}
		if !k.recorded && h&needed == 0 {
			if t.forget(path); k.Stamp != absent {
				t.learn(path, known{})
			}
			return nil, nil
		}
	}
	if m != nil && stampOf(info) == absent && k.Stamp != absent && !t.mayRecordAbsence(m, path, h) {
		return nil, nil
	}
	if m != nil && m.Tail {
		t.forget(path)
		return nil, t.tail(path, stampOf(info), k)
	}
	c := Change{Path: path, Stamp: stampOf(info), Over: k.Version}
	same := c.Stamp == k.Stamp
	c.Old = same && k.Version == 0
	doubt := c.Stamp != absent && !k.torn && (h&written != 0 && !k.appended && !c.Old || h&needed != 0 && c.Old)
	switch {
	case same && !doubt:
		t.forget(path)
		return nil, nil
	case !k.recorded && (c.Stamp == absent || h&needed == 0 && !t.Owner.Wants(path)):
		if k.Stamp == absent {
			t.Owner.Unwanted(path)
		}
		t.forget(path)
		t.learn(path, known{OnDisk: journal.OnDisk{Stamp: c.Stamp}})
		return nil, nil
	case c.Stamp == absent:
		c.Kind = journal.Delete
		if err := t.Journal.Read(func(v *journal.View) { c.Old = t.unmounted(v, path, k.Version) }); err != nil {
			return nil, err
		}
	case c.Stamp.Size > t.settings().MaxFile:
		c.Fault = fmt.Errorf("%w; it was not read", TooLarge(path, c.Stamp.Size, t.settings().MaxFile))
	default:
		return t.lookInside(c, k, h)
	}
	if !t.settled(path, c.Stamp, h) {
		return nil, nil
	}
	return t.take(c)
}

// lookInside reads a file that may have changed, once it can be trusted to be whole.
func (t *Tree) lookInside(c Change, k known, h hint) (*finding, error) {
	t.mu.Lock()
	_, seenBefore := t.intake.unsettled[c.Path]
	t.mu.Unlock()
	eager := isJSON(c.Path) && (!seenBefore || c.Stamp.Size <= eagerSize)
	if c.Old {
		h |= rested
	}
	settled := t.settled(c.Path, c.Stamp, h)
	if !settled && !eager {
		return nil, nil
	}
	r, err := read(t.abs(c.Path), c.Stamp)
	whole := err == nil && !r.moved && isJSON(c.Path) && wholeJSON(r.data)
	switch {
	case whole:
	case !settled:
		return nil, nil
	case err != nil:
		c.Fault = fmt.Errorf("%w; let Myelin's user read it", err)
		return t.take(c)
	case r.moved || r.open:
		t.unsettle(c.Path, c.Stamp, h)
		return nil, nil
	default:
		c.Fault = fault(c.Path, r.data)
	}
	// A save of just what is about to be written is no change either. A writer
	// that starts again after a power cut makes such saves.
	t.mu.Lock()
	coming := t.output.newest[c.Path].ID
	t.mu.Unlock()
	unchanged := false
	if k.Version != 0 || coming != 0 {
		if err := t.Journal.Read(func(v *journal.View) {
			if coming > k.Version && v.Holds(coming, r.data) {
				k.Version = coming
			}
			unchanged = v.Holds(k.Version, r.data)
			c.Old = k.Stamp == absent && remounted(v, k.Version, r.data)
		}); err != nil {
			return nil, err
		}
	}
	if unchanged {
		t.forget(c.Path)
		t.learn(c.Path, holding(k.Version, c.Stamp))
		return nil, nil
	}
	c.Kind, c.Data = journal.Write, r.data
	return t.take(c)
}

func (t *Tree) take(c Change) (*finding, error) {
	if c.Kind != journal.Delete && t.LeftOut(c.Path) {
		c.Old = true
	}
	// An edit that a write displaced was made before this one.
	if err := t.reclaim(c.Path, false); err != nil {
		return nil, err
	}
	commit, err := t.Owner.Take(c)
	if err != nil {
		return nil, err
	}
	t.forget(c.Path)
	return &finding{path: c.Path, stamp: c.Stamp, commit: commit, retry: c.Kind == "", plain: c.Kind == journal.Write && c.Over == 0 && c.Fault == nil && !t.Owner.Acts(c.Path)}, nil
}

// record commits findings, whose paths the caller has claimed.
func (t *Tree) record(found []*finding) error {
	if len(found) == 0 {
		return nil
	}
	commit := t.Journal.Note
	if slices.ContainsFunc(found, func(f *finding) bool { return !f.plain }) {
		commit = t.Journal.Write
	}
	err := commit(func(tx *journal.Tx) {
		for _, f := range found {
			f.version = f.commit(tx)
		}
	})
	for _, f := range found {
		if err == nil && !f.retry {
			t.learn(f.path, holding(f.version, f.stamp))
		}
	}
	return err
}
