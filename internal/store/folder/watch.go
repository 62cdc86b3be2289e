package folder

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"

	"github.com/myelin/myelin/internal/base/outage"
	"github.com/myelin/myelin/topology"
)

// A watcher turns fsnotify's events into hints. fsnotify watches single
// folders, so scans add each one that they enter.
type watcher struct {
	tree *Tree
	// opened says that there is a new notify, and needsScan that watches are to be made anew.
	opened, needsScan signal

	mu sync.Mutex
	// notify is nil until the system gives one, and after watches were given up.
	notify  *fsnotify.Watcher
	folders map[string]*watchedFolder
	areas   map[string]*area
	// budget is how many descriptors the watches may hold.
	budget int
	// scans counts the scans that have begun.
	scans int64
	// echoes holds the paths that the kernel has created, until their events come.
	echoes map[string]bool
}

// A watchedFolder is one that a scan has entered.
type watchedFolder struct {
	info fs.FileInfo
	area *area
	// watched is false while it has no watch after all.
	watched     bool
	descriptors int
	// seen is the count of scans when it was last entered.
	seen int64
}

func newWatcher(t *Tree) *watcher {
	return &watcher{
		tree: t, opened: newSignal(), needsScan: newSignal(), budget: t.System.OpenFiles / 2,
		folders: map[string]*watchedFolder{}, areas: map[string]*area{}, echoes: map[string]bool{},
	}
}

// watch asks the system to watch a folder. The caller holds w.mu.
func (w *watcher) watch(folder string) (err error) {
	if w.notify == nil {
		buffer := 1024
		if limit := w.tree.System.OpenFiles; limit > 0 { // each event that waits may stand for a descriptor that is not yet counted
			buffer = min(buffer, limit/8)
		}
		if w.notify, err = fsnotify.NewBufferedWatcher(uint(buffer)); err != nil {
			return err
		}
		w.opened.raise()
	}
	return w.notify.Add(w.tree.abs(folder))
}

func (w *watcher) close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.closeNotify()
}

// closeNotify ends every watch. The caller holds w.mu.
func (w *watcher) closeNotify() error {
	notify := w.notify
	if notify == nil {
		return nil
	}
	w.notify = nil
	clear(w.echoes)
	for _, f := range w.folders {
		f.watched = false
	}
	return notify.Close()
}

func (w *watcher) listen(ctx context.Context) {
	var events <-chan fsnotify.Event
	var errs <-chan error
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.opened:
			w.mu.Lock()
			if w.notify != nil {
				events, errs = w.notify.Events, w.notify.Errors
			}
			w.mu.Unlock()
		case <-w.needsScan:
			w.tree.rescan("")
		case err, open := <-errs:
			if !open {
				errs = nil
				continue
			}
			w.tree.Log.Debug().Err(err).Msg("file events were lost; scanning")
			w.mu.Lock()
			clear(w.echoes)
			w.mu.Unlock()
			w.tree.rescan("")
		case event, open := <-events:
			if !open {
				events = nil
				continue
			}
			w.heard(event)
		}
	}
}

func (w *watcher) heard(event fsnotify.Event) {
	w.count(event)
	for _, path := range w.tree.pathsOf(event.Name) {
		w.heardOf(path, event)
	}
}

func (w *watcher) heardOf(path string, event fsnotify.Event) {
	if path == "" {
		w.drop("")
		w.tree.rescan("")
		return
	}
	if topology.Ignored(filepath.Base(path)) {
		return
	}
	h := maybe
	if w.unexpect(path) && event.Op == fsnotify.Create {
		return
	}
	if event.Has(fsnotify.Write) {
		h = written
	}
	if event.Has(fsnotify.Remove|fsnotify.Rename) && w.has(path) {
		// A folder made in its place may get the same inode, and needs a new watch.
		w.drop(path)
		w.tree.rescan(path)
	}
	w.tree.hint(path, h)
}

// expect saves the look at a file that the kernel is about to create in folder.
func (w *watcher) expect(folder, path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.folders[folder].isWatched() {
		w.echoes[path] = true
	}
}

// unexpect reports whether an echo was expected.
func (w *watcher) unexpect(path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	expected := w.echoes[path]
	delete(w.echoes, path)
	return expected
}

func (w *watcher) has(folder string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.folders[folder] != nil
}

func (f *watchedFolder) isWatched() bool { return f != nil && f.watched }

// watches reports whether a folder's removal would have been heard of.
func (w *watcher) watches(folder string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.folders[folder].isWatched()
}

// hears reports whether a file that is made at p would be heard of, and none of the folders is there.
func (w *watcher) hears(p string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.folders[path.Dir(p)].isWatched() && w.folders[p] == nil
}

// add watches a folder, if it can. Adding one that is watched already does no harm.
func (w *watcher) add(folder string, info fs.FileInfo) {
	w.mu.Lock()
	before := w.folders[folder]
	w.mu.Unlock()
	replaced := before != nil && !os.SameFile(before.info, info)
	if replaced {
		w.drop(folder)
	}
	descriptors, remote := w.descriptorsFor(folder), ""
	if (before == nil || replaced) && w.tree.mountOf(folder) != nil {
		remote = w.tree.System.Remote(w.tree.abs(folder))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	f := w.folders[folder]
	if f == nil {
		f = &watchedFolder{info: info, area: w.areaOf(folder)}
		w.folders[folder] = f
	}
	if f.seen = w.scans; remote != "" {
		f.area.remote[folder] = remote
		w.tree.intake.scanWake.raise()
	}
	if w.charge(f, descriptors); f.area.tooLarge {
		return
	}
	err := w.watch(folder)
	switch f.watched = err == nil; {
	case f.watched, errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
		w.unrefuse(folder, f.area)
	case descriptors > 0 && (errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)):
		w.ranOut(f)
	default:
		outage.Report(w.tree.Log, outage.Mark(err, outage.Watches))
		f.area.refused[folder] = err
		w.tree.intake.scanWake.raise()
	}
}

// unrefuse notes that a folder lacks no watch. The caller holds w.mu.
func (w *watcher) unrefuse(folder string, a *area) {
	if a.refused[folder] == nil {
		return
	}
	delete(a.refused, folder)
	for _, other := range w.areas {
		if len(other.refused) > 0 {
			return
		}
	}
	w.tree.Log.Info().Msg("every folder is watched again")
}

// drop stops watching a folder and all below it, whose watches would go on
// reporting under their old names if it was moved.
func (w *watcher) drop(folder string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.echoes)
	for name := range w.folders {
		if within(name, folder) {
			w.remove(name)
		}
	}
	maps.DeleteFunc(w.areas, func(name string, _ *area) bool { return within(name, folder) })
}

// remove forgets one folder. The caller holds w.mu.
func (w *watcher) remove(folder string) {
	f := w.folders[folder]
	delete(w.folders, folder)
	delete(f.area.refused, folder)
	delete(f.area.remote, folder)
	f.area.descriptors -= f.descriptors
	if w.notify != nil {
		_ = w.notify.Remove(w.tree.abs(folder)) // a deleted folder has lost its watch already
	}
}

// beginScan returns what to call when all of a folder has been walked. If that is a
// polled area, it forgets the folders that went unheard.
func (w *watcher) beginScan(folder string) (walked func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.scans++
	began := w.scans
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		a := w.areas[folder]
		if a == nil || w.pollOf(a).why == "" {
			return
		}
		for name, f := range w.folders {
			if f.area == a && f.seen < began {
				w.remove(name)
			}
		}
		w.resume(a)
	}
}

// within reports whether path is folder or lies below it. "" is the top.
func within(path, folder string) bool {
	return folder == "" || path == folder || strings.HasPrefix(path, folder+"/")
}
