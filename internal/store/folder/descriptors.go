package folder

import (
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"
)

// On macOS and FreeBSD, fsnotify holds a descriptor for a watched folder and for
// each entry in it. Were they to run out, the journal and every socket would fail
// too. So watches get half of the limit, and an area that does not fit is polled.

// descriptorsFor returns how many a watch of a folder would hold.
func (w *watcher) descriptorsFor(folder string) int {
	if w.tree.System.OpenFiles == 0 {
		return 0
	}
	entries, _ := os.ReadDir(w.tree.abs(folder)) // the scan reports a folder that cannot be read
	return 1 + len(entries)
}

// count follows the descriptors that fsnotify opens and closes by itself, between scans.
func (w *watcher) count(event fsnotify.Event) {
	if w.tree.System.OpenFiles == 0 {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, parent := range w.tree.pathsOf(filepath.Dir(event.Name)) {
		switch f := w.folders[parent]; {
		case !f.isWatched():
		case event.Has(fsnotify.Create):
			w.charge(f, f.descriptors+1)
		case event.Has(fsnotify.Remove | fsnotify.Rename):
			w.charge(f, max(f.descriptors-1, 1))
		}
	}
}

// charge sets what a folder's watch holds, and gives up the largest areas until
// the rest fit. The caller holds w.mu, as it does for all below.
func (w *watcher) charge(f *watchedFolder, descriptors int) {
	f.area.descriptors += descriptors - f.descriptors
	f.descriptors = descriptors
	for held, largest := w.held(); held > w.budget; held, largest = w.held() {
		w.giveUp(largest)
	}
}

func (w *watcher) held() (descriptors int, largest *area) {
	for _, a := range w.areas {
		if a.tooLarge {
			continue
		}
		if descriptors += a.descriptors; largest == nil || a.descriptors > largest.descriptors {
			largest = a
		}
	}
	return descriptors, largest
}

// giveUp closes all watches, and has a scan make those of the other areas anew.
// Nothing less stops fsnotify while it opens the new files of a folder.
func (w *watcher) giveUp(a *area) {
	a.tooLarge = true
	clear(a.refused)
	w.tree.Log.Warn().Str("folder", shownName(a.name)).Msg("it has too many files to be watched, so changes are found by scanning; `myelin status` gives the cure")
	_ = w.closeNotify() // its descriptors are closed in any case
	w.needsScan.raise()
}

// ranOut is for a system that has fewer descriptors to give than its limit says.
func (w *watcher) ranOut(f *watchedFolder) {
	held, _ := w.held()
	w.budget = held / 2
	w.charge(f, f.descriptors)
}

// resume has an area watched again if it fits with room to grow, or it would go back and forth.
func (w *watcher) resume(a *area) {
	if held, _ := w.held(); a.tooLarge && held+a.descriptors <= w.budget*3/4 {
		a.tooLarge = false
		w.tree.Log.Info().Str("folder", shownName(a.name)).Msg("it is watched again")
		w.needsScan.raise()
	}
}
