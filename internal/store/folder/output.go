package folder

import (
	"context"
	"errors"
	"time"

	"github.com/myelin/myelin/internal/base/outage"
	"github.com/myelin/myelin/internal/store/journal"
)

// maxBacklog is how many files may be unwritten before commits are held back.
const maxBacklog = 4096

// output is the state of the versions that are committed and not yet on disk.
type output struct {
	wake signal
	// newest holds one version a path: the disk need not see those before it.
	newest map[string]journal.Version
	order  []string
	// later holds the paths that could not be written, until retryAt.
	later   []string
	retryAt time.Time
	failing map[string]error
}

func newOutput() output {
	return output{wake: newSignal(), newest: map[string]journal.Version{}, failing: map[string]error{}}
}

// errResuming is the failure of a write whose mount is back, and that is about to be tried again.
var errResuming = errors.New("its mount has only just come back")

func (o *output) idle() bool {
	for _, err := range o.failing {
		if errors.Is(err, errResuming) {
			return false
		}
	}
	return len(o.newest) == len(o.failing)
}

// Follow has a committed version written to the folder.
func (t *Tree) Follow(v journal.Version) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if last, queued := t.output.newest[v.Path]; !queued {
		t.output.order = append(t.output.order, v.Path)
	} else if last.ID > v.ID { // a commit has overtaken the recovery of a late mount
		return
	}
	t.output.newest[v.Path] = v
	t.output.wake.raise()
}

// Room waits while too many files are unwritten.
func (t *Tree) Room() { t.room(context.Background()) }

func (t *Tree) room(ctx context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.output.order) > maxBacklog && ctx.Err() == nil {
		t.drained.Wait()
	}
}

func (t *Tree) writeLoop(ctx context.Context) {
	for ctx.Err() == nil {
		if t.writeNext() {
			continue
		}
		t.mu.Lock()
		var pause time.Duration
		if len(t.output.later) > 0 {
			pause = max(time.Until(t.output.retryAt), time.Millisecond)
		}
		t.mu.Unlock()
		t.output.wake.wait(ctx, pause)
	}
}

// writeNext writes one file, and reports whether there was one to try.
func (t *Tree) writeNext() bool {
	o := &t.output
	t.mu.Lock()
	if len(o.later) > 0 && time.Now().After(o.retryAt) {
		o.order, o.later = append(o.order, o.later...), nil
	}
	if len(o.order) == 0 {
		t.mu.Unlock()
		return false
	}
	v := o.newest[o.order[0]]
	if o.order = o.order[1:]; len(o.order) == maxBacklog {
		t.drained.Broadcast()
	}
	t.mu.Unlock()

	t.claim(v.Path)
	defer t.release(v.Path)
	err := t.place(v)

	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		t.postpone(v.Path, err)
		return true
	}
	if delete(o.failing, v.Path); o.newest[v.Path].ID == v.ID {
		delete(o.newest, v.Path)
	} else {
		o.order = append(o.order, v.Path)
	}
	return true
}

// retryWrites has the writes that waited for a mount tried again at once.
func (t *Tree) retryWrites() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for path, err := range t.output.failing {
		if errors.Is(err, errSuspended) || errors.Is(err, errAway) {
			t.output.failing[path] = errResuming
		}
	}
	t.output.retryAt = time.Time{}
	t.output.wake.raise()
}

func (t *Tree) postpone(path string, err error) {
	o := &t.output
	pause := time.Second
	if u, ok := t.intake.unsettled[path]; errors.Is(err, errChanged) && (!ok || u.restless <= t.patience()) {
		pause = 10 * time.Millisecond
	} else {
		if !errors.Is(err, errSuspended) && !outage.Report(t.Log, err) && len(o.failing) == 0 {
			t.Log.Error().Err(err).Str("path", path).
				Msg("cannot write a file; it is safe in the journal, and is written when the cause is gone")
		}
		o.failing[path] = err
	}
	if len(o.later) == 0 {
		o.retryAt = time.Now().Add(pause)
	}
	o.later = append(o.later, path)
}
