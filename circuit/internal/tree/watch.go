package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/fsnotify/fsnotify"

	"github.com/myelin/myelin/internal/outage"
	"github.com/myelin/myelin/topology"
)

// A watcher turns fsnotify's events into hints. fsnotify watches single
// folders, so scans add each one that they enter.
type watcher struct {
	tree *Tree
	// notify is nil until the system gives one, and then opened is closed.
	notify *fsnotify.Watcher
	opened chan struct{}

	mu      sync.Mutex
	folders map[string]fs.FileInfo
	// refused holds the folders that the system gave no watch. Each scan asks again.
	refused map[string]bool
	// echoes holds the paths that the kernel has created, until their events come.
	echoes map[string]bool
}

func newWatcher(t *Tree) *watcher {
	return &watcher{tree: t, opened: make(chan struct{}), folders: map[string]fs.FileInfo{}, refused: map[string]bool{}, echoes: map[string]bool{}}
}

// watch asks the system to watch a folder. The caller holds w.mu.
func (w *watcher) watch(folder string) (err error) {
	if w.notify == nil {
		if w.notify, err = fsnotify.NewBufferedWatcher(1024); err != nil {
			return err
		}
		close(w.opened)
	}
	return w.notify.Add(w.tree.abs(folder))
}

func (w *watcher) close() error {
	if w.notify == nil {
		return nil
	}
	return w.notify.Close()
}

func (w *watcher) listen(ctx context.Context) {
	select {
	case <-w.opened:
	case <-ctx.Done():
		return
	}
	for {
		select {
		case <-ctx.Done():
			return
		case err := <-w.notify.Errors:
			w.tree.Log.Debug().Err(err).Msg("file events were lost; scanning")
			w.mu.Lock()
			clear(w.echoes)
			w.mu.Unlock()
			w.tree.rescan("")
		case event := <-w.notify.Events:
			w.heard(event)
		}
	}
}

func (w *watcher) heard(event fsnotify.Event) {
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
	if w.folders[folder] != nil && !w.blind() {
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

// hears reports whether a file that is made at p would be heard of, and none of the folders is there.
func (w *watcher) hears(p string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return !w.blind() && w.folders[path.Dir(p)] != nil && w.folders[p] == nil
}

// add watches a folder. Adding one that is watched already does no harm.
func (w *watcher) add(folder string, info fs.FileInfo) {
	w.mu.Lock()
	before := w.folders[folder]
	w.mu.Unlock()
	if before != nil && !os.SameFile(before, info) {
		w.drop(folder)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.folders[folder] = info
	if err := w.watch(folder); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		w.refuse(folder, err)
	} else if w.refused[folder] {
		if delete(w.refused, folder); !w.blind() {
			w.tree.Log.Info().Msg("every folder is watched again")
		}
	}
}

// drop stops watching a folder and all below it, whose watches would go on
// reporting under their old names if it was moved.
func (w *watcher) drop(folder string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.echoes)
	for watched := range w.folders {
		if within(watched, folder) {
			delete(w.folders, watched)
			delete(w.refused, watched)
			if w.notify != nil {
				_ = w.notify.Remove(w.tree.abs(watched)) // a deleted folder has lost its watch already
			}
		}
	}
}

func (w *watcher) refuse(folder string, err error) {
	outage.Report(w.tree.Log, outage.Mark(err, outage.Watches))
	if len(w.refused) == 0 {
		w.tree.intake.scanWake.raise()
	}
	w.refused[folder] = true
}

// blind reports whether some folder has no watch. The caller holds w.mu.
func (w *watcher) blind() bool { return len(w.refused) > 0 }

func (w *watcher) isBlind() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.blind()
}

// within reports whether path is folder or lies below it. "" is the top.
func within(path, folder string) bool {
	return folder == "" || path == folder || strings.HasPrefix(path, folder+"/")
}
