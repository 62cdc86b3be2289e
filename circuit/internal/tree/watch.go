package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"

	"github.com/myelin/myelin/topology"
)

// A watcher turns fsnotify's events into hints. fsnotify watches single
// folders, so scans add each one that they enter.
type watcher struct {
	tree   *Tree
	notify *fsnotify.Watcher // nil if the system gave none

	mu      sync.Mutex
	folders map[string]fs.FileInfo
	blind   bool // some folder has no watch
	// echoes holds the paths that the kernel has created, until their events come.
	echoes map[string]bool
}

func newWatcher(t *Tree) *watcher {
	w := &watcher{tree: t, folders: map[string]fs.FileInfo{}, echoes: map[string]bool{}}
	var err error
	if w.notify, err = fsnotify.NewBufferedWatcher(1024); err != nil {
		w.goBlind(err)
	}
	return w
}

func (w *watcher) close() error {
	if w.notify == nil {
		return nil
	}
	return w.notify.Close()
}

func (w *watcher) listen(ctx context.Context) {
	if w.notify == nil {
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
	if w.folders[folder] != nil && !w.blind {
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
	if w.notify == nil {
		return
	}
	if err := w.notify.Add(w.tree.abs(folder)); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		w.goBlind(err)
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
			if w.notify != nil {
				_ = w.notify.Remove(w.tree.abs(watched)) // a deleted folder has lost its watch already
			}
		}
	}
}

func (w *watcher) goBlind(err error) {
	if w.blind {
		return
	}
	w.blind = true
	cure := "raise the limit on open files"
	if errors.Is(err, syscall.ENOSPC) {
		cure = "raise it with `sysctl fs.inotify.max_user_watches=524288`"
	}
	w.tree.Log.Warn().Err(err).Msg("the system's limit on watched folders is reached, so changes are found by scanning every few seconds; " + cure)
	w.tree.intake.scanWake.raise()
}

func (w *watcher) isBlind() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.blind
}

// within reports whether path is folder or lies below it. "" is the top.
func within(path, folder string) bool {
	return folder == "" || path == folder || strings.HasPrefix(path, folder+"/")
}
