// Package folder keeps a folder and the journal in step. It finds what changed
// outside and has it recorded, and it writes behind what was committed. It does
// not know who gets a version, or why one was written.
//
// Five goroutines share the work: fsnotify's listener and the scanner give hints,
// one looks at hinted paths, one writes, and one syncs. Whichever touches a path
// first claims it, so what is known of a path changes in one place at a time.
package folder

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/internal/base/outage"
	"github.com/myelin/myelin/internal/store/disk"
	"github.com/myelin/myelin/internal/store/journal"
)

// Options are what a [Tree] is made of.
type Options struct {
	Dir     string
	Journal *journal.Journal
	Disk    disk.Disk
	Log     zerolog.Logger
	Owner   Owner
	// Skip lists the folders that a mount must not show, lest the circuit watch itself.
	Skip   []string
	System System
}

// The Owner decides what the changes in a folder mean.
type Owner interface {
	// Now is the circuit's time.
	Now() time.Time
	// Wants reports whether a file that has never been recorded should be.
	Wants(path string) bool
	// Acts reports whether the commit of a new file may have others written.
	Acts(path string) bool
	// ActsOnDeletion reports whether any node is given the deletion of a file.
	ActsOnDeletion(path string) bool
	// Unwanted is told once of each file that Wants turned down.
	Unwanted(path string)
	// Conflict is told once of each copy that a sync tool made of a file in a conflict.
	Conflict(tx *journal.Tx, path, original string)
	// Mounted is told when the files of a new mount have been seen, and not taken.
	Mounted(tx *journal.Tx, name string)
	// Take prepares the commit of a change. That returns the new version's id,
	// or 0 if there is none.
	Take(Change) (commit func(*journal.Tx) int64, err error)
}

// A Change is something that happened in the folder and not in the journal.
type Change struct {
	Path string
	// Kind is empty for a file that was not read.
	Kind  journal.Kind
	Data  []byte
	Stamp journal.Stamp
	// Fault says why the file must not be delivered.
	Fault error
	// Over is the version that was on disk before.
	Over int64
	// Old is set for a change that is only recorded now, and wakes nobody.
	Old bool
	// Displaced is set when a write of the kernel took this content off the disk.
	Displaced bool
}

// known is what the kernel last saw or put at a path.
type known struct {
	journal.OnDisk
	recorded bool // the path has a history
	torn     bool // a remnant of the kernel's own writing, to be replaced
	appended bool // written in place, so that its echo is a write event
}

// A Tree is a folder that follows a journal.
type Tree struct {
	Options
	current atomic.Pointer[Settings]
	watcher *watcher
	stop    context.CancelFunc
	running sync.WaitGroup
	started chan struct{}

	mu      sync.Mutex
	changed *sync.Cond // a claim was released
	drained *sync.Cond // the backlog has room
	claimed map[string]bool
	// unsynced overrides the journal's rows until the next sync.
	unsynced map[string]known
	dirty    signal
	intake   intake
	output   output
	// displaced holds, by path, the files that writes moved out of the way.
	displaced map[string][]displaced
	stages    stages

	// listed holds the folders of logs that the batch being looked at has listed.
	listed map[string]listing

	// mounts holds what is known of each mount that has been scanned.
	mounts map[string]mountState
	// late holds the writable mounts that have been suspended since the start, and
	// so are still as a crash may have left them.
	late map[string]bool
	// away says when each mount last left the topology, and wasWritable whether it was so at a reload.
	away        map[string]time.Time
	wasWritable map[string]bool

	syncing, mounting, confirming sync.Mutex
}

// New returns a tree that does nothing until it is started.
func New(o Options, s Settings) *Tree {
	t := &Tree{
		Options: o, started: make(chan struct{}), dirty: newSignal(),
		claimed: map[string]bool{}, unsynced: map[string]known{}, displaced: map[string][]displaced{},
		intake: newIntake(), output: newOutput(), stages: newStages(), mounts: map[string]mountState{}, late: map[string]bool{},
		away: map[string]time.Time{}, wasWritable: map[string]bool{},
	}
	t.current.Store(&s)
	t.watcher = newWatcher(t)
	t.changed, t.drained = sync.NewCond(&t.mu), sync.NewCond(&t.mu)
	return t
}

// Start mends what a crash left, finds what changed meanwhile, and goes on
// following until the tree is closed.
func (t *Tree) Start() error {
	err := t.noteMounts(t.settings().Mounts)
	if err == nil {
		err = t.recover()
	}
	if err == nil {
		_ = t.Sync() // or a run of crashes has ever more to judge; the loop tries again, and reports
		err = t.inherit("")
	}
	if err == nil {
		err = t.scan("", true)
	}
	if err != nil {
		return errors.Join(err, t.watcher.close())
	}
	ctx, stop := context.WithCancel(context.Background())
	t.stop = stop
	for _, loop := range []func(context.Context){t.watcher.listen, t.scanLoop, t.lookLoop, t.writeLoop, t.syncLoop} {
		t.running.Go(func() { loop(ctx) })
	}
	return nil
}

// Started is closed once the files found at the start have been looked at.
func (t *Tree) Started() <-chan struct{} { return t.started }

// Close writes and syncs all that can be. The rest is written at the next start.
func (t *Tree) Close() error {
	t.stop()
	t.mu.Lock()
	t.drained.Broadcast()
	t.mu.Unlock()
	t.running.Wait()
	for t.writeNext() {
	}
	err := t.Sync()
	for t.writeNext() { // the sync may have found an edit that had been displaced
	}
	return errors.Join(err, t.Sync(), t.watcher.close())
}

// Idle reports whether nothing is about to be recorded or written.
func (t *Tree) Idle() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.claimed) == 0 && t.intake.idle(t.patience()) && t.output.idle()
}

// Troubles says, by path, which files never settle and which cannot be written.
func (t *Tree) Troubles() (unsettled, unwritten map[string]string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	unsettled, unwritten = map[string]string{}, map[string]string{}
	for path, u := range t.intake.unsettled {
		if u.restless > t.patience() && u.stamp != absent {
			unsettled[path] = "it has kept changing, or stayed open for writing, for " + time.Since(u.first).Round(time.Second).String()
		}
	}
	for path, err := range t.output.failing {
		unwritten[path] = outage.Explain(err)
	}
	return unsettled, unwritten
}

// patience is how long a file may be seen not to settle before nothing waits for it.
func (t *Tree) patience() time.Duration { return t.settings().Settle + 5*time.Second }

func (t *Tree) claim(path string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.claimed[path] {
		t.changed.Wait()
	}
	t.claimed[path] = true
}

func (t *Tree) release(paths ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, path := range paths {
		delete(t.claimed, path)
	}
	t.changed.Broadcast()
}

func (t *Tree) known(path string) (known, error) {
	t.mu.Lock()
	k, ok := t.unsynced[path]
	t.mu.Unlock()
	if ok {
		return k, nil
	}
	err := t.Journal.Read(func(v *journal.View) {
		row := v.File(path)
		k = known{OnDisk: row.Synced, recorded: row.Head != 0}
	})
	return k, err
}

// learn notes what lies at a path that the caller has claimed.
func (t *Tree) learn(path string, k known) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unsynced[path] = k
	t.dirty.raise()
}

func holding(version int64, stamp journal.Stamp) known {
	return known{OnDisk: journal.OnDisk{Version: version, Stamp: stamp}, recorded: true}
}
