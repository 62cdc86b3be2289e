package folder

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/myelin/myelin/internal/base/clutter"
	"github.com/myelin/myelin/internal/base/outage"
	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// A notification is a hint, and a scan is the truth. slowScan is the time between
// scans of the whole folder, with its mounts.
const slowScan = time.Minute

// Rescan has the whole folder compared with the journal.
func (t *Tree) Rescan() { t.rescan("") }

func (t *Tree) rescan(folder string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.intake.scans[folder] = true
	t.intake.scanWake.raise()
}

func (t *Tree) scanLoop(ctx context.Context) {
	last, took := time.Now(), time.Duration(0)
	past := map[string]pastPoll{}
	for ctx.Err() == nil {
		// However large the folder, scanning takes a hundredth of the time at most.
		pause := max(slowScan, 100*took)
		unwatched, nextUnwatched := t.dueUnwatched(past)
		t.mu.Lock()
		folders := slices.Sorted(maps.Keys(t.intake.scans))
		polled, nextPoll := t.duePolls()
		if folders = append(folders, polled...); time.Since(last) >= pause || t.intake.scans[""] {
			folders, unwatched = []string{""}, nil
		}
		clear(t.intake.scans)
		busy := len(folders)+len(unwatched) > 0
		t.intake.scanning = busy
		t.mu.Unlock()
		for _, folder := range folders {
			began := time.Now()
			if t.reportScan(t.scan(folder, false)); folder == "" {
				last, took = time.Now(), time.Since(began)
			}
		}
		for _, name := range unwatched {
			began := time.Now()
			t.reportScan(t.scanArea(name, false))
			past[name] = pastPoll{began, time.Since(began)}
		}
		if !busy {
			t.intake.scanWake.wait(ctx, max(min(pause-time.Since(last), nextPoll, nextUnwatched), time.Millisecond))
		}
	}
}

func (t *Tree) reportScan(err error) {
	if err != nil && !outage.Report(t.Log, err) {
		t.Log.Error().Err(err).Msg("cannot scan the folder")
	}
}

// A scanner compares one folder with the journal.
type scanner struct {
	*Tree
	first, onlySee bool
	mount          *topology.Mount
	seed           maphash.Seed
	// stamps holds hashes of the journal's paths and stamps, since there may be
	// millions. A scan removes each path that it meets.
	stamps  map[uint64]uint64
	changed []changedFile
}

type changedFile struct {
	path    string
	modTime int64
}

// scan hints, oldest first, at every path in folder that differs from its row.
func (t *Tree) scan(folder string, first bool) error {
	errs := []error{t.scanArea(folder, first)}
	if mounts := t.settings().Mounts; folder == "" {
		for i := range mounts {
			errs = append(errs, t.scanMount(&mounts[i], mounts[i].Name, first))
		}
	}
	return errors.Join(errs...)
}

// scanArea is scan without the mounts that lie in a folder.
func (t *Tree) scanArea(folder string, first bool) error {
	if m := t.mountOf(folder); m != nil {
		return t.scanMount(m, folder, first)
	}
	return t.scanFolder(folder, first, false)
}

// scanFolder stays on one side of a mount. With onlySee, what it finds is noted
// as seen, and not taken.
func (t *Tree) scanFolder(folder string, first, onlySee bool) error {
	s, err := t.compare(folder, first, onlySee)
	s.hintAll()
	return err
}

// compare returns a scanner that has found what differs, or as much as it could.
func (t *Tree) compare(folder string, first, onlySee bool) (*scanner, error) {
	mount := t.mountOf(folder)
	s := &scanner{Tree: t, first: first, onlySee: onlySee, mount: mount, seed: maphash.MakeSeed(), stamps: map[uint64]uint64{}}
	if err := t.eachPresent(topology.Fold(folder), func(p string, d journal.OnDisk) {
		if within(p, folder) && (mount != nil || t.mountOf(p) == nil) {
			s.stamps[maphash.String(s.seed, p)] = maphash.Comparable(s.seed, d.Stamp)
		}
	}); err != nil {
		return s, err
	}
	info, err := t.stat(folder)
	if folder == "" { // the top may be a link, and is made again if it was deleted
		if err = os.MkdirAll(t.Dir, 0o777); err == nil {
			info, err = os.Stat(t.Dir)
		}
	}
	if info != nil && info.IsDir() && !t.LeftOut(folder) {
		walked := t.watcher.beginScan(folder)
		if err = s.walk(folder, info); err == nil {
			walked()
		}
	} else {
		t.watcher.drop(folder)
	}
	if err == nil && len(s.stamps) > 0 {
		err = t.eachPresent(topology.Fold(folder), func(p string, _ journal.OnDisk) {
			if _, missing := s.stamps[maphash.String(s.seed, p)]; missing {
				s.changed = append(s.changed, changedFile{path: p})
			}
		})
	}
	return s, err
}

// eachPresent visits the files that are believed to be on disk, and whose folded
// paths start with prefix.
func (t *Tree) eachPresent(prefix string, visit func(path string, d journal.OnDisk)) error {
	t.mu.Lock()
	recent := map[string]journal.OnDisk{}
	for p, k := range t.unsynced {
		if strings.HasPrefix(topology.Fold(p), prefix) {
			recent[p] = k.OnDisk
		}
	}
	t.mu.Unlock()
	for p, d := range recent {
		if d.Stamp != absent {
			visit(p, d)
		}
	}
	return t.Journal.Read(func(v *journal.View) {
		for f := range v.Files(prefix) {
			if _, ok := recent[f.Path]; !ok && f.Synced.Stamp != absent {
				visit(f.Path, f.Synced)
			}
		}
	})
}

func (s *scanner) walk(folder string, info fs.FileInfo) error {
	s.watcher.add(folder, info) // before reading it, so that nothing falls between
	entries, err := os.ReadDir(s.abs(folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) && s.first {
		s.Log.Warn().Err(err).Msg("cannot read a folder, so its files are not seen")
	}
	for _, entry := range entries {
		p := path.Join(folder, entry.Name())
		if entry.Name() == stageName && s.first && (s.mount == nil || s.mount.Writable) {
			if err := s.clearStage(s.abs(p)); err != nil {
				return err
			}
		}
		if topology.Ignored(entry.Name()) || folder == "" && s.mountOf(p) != nil {
			continue
		}
		switch info, err := entry.Info(); {
		case err != nil: // gone already
		case clutter.Is(s.abs(p)): // its known files count as missing, and so get a look
			if clutter.Original(s.abs(p)) != "" {
				s.changed = append(s.changed, changedFile{path: p})
			}
		case info.IsDir() && s.mount != nil && s.isOwn(info):
		case info.IsDir():
			if err := s.walk(p, info); err != nil {
				return err
			}
		case info.Mode().IsRegular():
			key, stamp := maphash.String(s.seed, p), stampOf(info)
			if _, seen := s.stamps[key]; s.onlySee && !seen && !s.hasHistory(p) {
				s.learn(p, known{OnDisk: journal.OnDisk{Stamp: stamp}})
			} else if s.stamps[key] != maphash.Comparable(s.seed, stamp) || s.lacksCursor(p) {
				s.changed = append(s.changed, changedFile{p, stamp.ModTime})
			}
			delete(s.stamps, key)
		}
	}
	return nil
}

// hasHistory is true of a file that returns with its mount, and needs a look.
func (s *scanner) hasHistory(path string) bool {
	k, err := s.known(path)
	return k.recorded || err != nil
}

// lacksCursor is true of a log that was seen before it was wanted. It gets its cursor
// at once, or it could be rotated before its first look.
func (s *scanner) lacksCursor(path string) bool {
	if s.mount == nil || !s.mount.Tail || isPacked(path) || !s.Owner.Wants(path) {
		return false
	}
	c, err := s.loadCursor(pathNote(path))
	return err == nil && c.Path == ""
}

// ordered returns what has changed, oldest first.
func (s *scanner) ordered() []changedFile {
	// Files made within one tick of the clock are most often numbered, and 10 follows 9.
	slices.SortFunc(s.changed, func(a, b changedFile) int {
		return cmp.Or(cmp.Compare(a.modTime, b.modTime), cmp.Compare(len(a.path), len(b.path)), strings.Compare(a.path, b.path))
	})
	return s.changed
}

func (s *scanner) hintAll() {
	changed := s.ordered()
	old := time.Now().Add(-s.settings().Settle).UnixNano()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range changed {
		h := maybe
		if s.first && f.modTime != 0 && f.modTime < old {
			h = rested
		}
		s.intake.add(f.path, h)
	}
}
