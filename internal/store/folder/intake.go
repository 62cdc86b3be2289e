package folder

import (
	"context"
	"time"

	"github.com/myelin/myelin/internal/base/outage"
	"github.com/myelin/myelin/internal/store/journal"
)

// A hint says that a path is worth a look, and why.
type hint uint8

const (
	maybe     hint = 0
	written   hint = 1 << iota // its content may differ even if its stamp does not
	needed                     // it is to be recorded even if no node wants it
	unhurried                  // it is needed among many, and keeps its place in the queue
	rested                     // it was last changed well before the start
	counted                    // it is absent, and most of its mount is not
)

// An unsettled file has changed, and may not have finished changing.
type unsettled struct {
	stamp        journal.Stamp
	first, since time.Time
	reminded     time.Time // when the reminder for a held deletion is due
	hint         hint
	// restless is how long it has been seen to go on changing, or to stay open.
	restless time.Duration
}

// longestGap is the most, beyond the settle time, that the wait between two looks adds to
// a file's restless time. The rest was a stall of this process, and says nothing of the file.
const longestGap = time.Second

type reminder struct {
	path string
	at   time.Time
}

// intake is the state of the outside changes that are not recorded yet.
type intake struct {
	wake      signal
	order     []string
	hints     map[string]hint
	looking   bool
	unsettled map[string]unsettled
	reminders []reminder // in order of time, since the settle time is constant

	scanWake signal
	scans    map[string]bool // folders to be scanned
	recounts map[string]bool // mounts whose next scan is to begin with a census
	scanning bool
}

func newIntake() intake {
	return intake{
		wake: newSignal(), hints: map[string]hint{}, unsettled: map[string]unsettled{},
		scanWake: newSignal(), scans: map[string]bool{}, recounts: map[string]bool{},
	}
}

func (in *intake) add(path string, h hint) {
	before, queued := in.hints[path]
	switch {
	case h&(needed|unhurried) == needed && before&needed == 0: // someone is waiting for it
		in.order = append([]string{path}, in.order...)
	case !queued:
		in.order = append(in.order, path)
	}
	if queued {
		h = (h | before) &^ rested
	}
	in.hints[path] = h
	in.wake.raise()
}

func (in *intake) idle(patience time.Duration) bool {
	if in.looking || in.scanning || len(in.scans) > 0 || len(in.hints) > 0 {
		return false
	}
	for _, u := range in.unsettled {
		if u.restless <= patience || u.stamp == absent {
			return false
		}
	}
	return true
}

func (t *Tree) hint(path string, h hint) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.intake.add(path, h)
}

type hinted struct {
	path string
	hint hint
}

// nextHints returns a batch to look at, or else how long it is until a reminder.
func (t *Tree) nextHints() (batch []hinted, pause time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	in := &t.intake
	for ; len(in.reminders) > 0; in.reminders = in.reminders[1:] {
		if pause = time.Until(in.reminders[0].at); pause > 0 {
			break
		}
		if _, ok := in.unsettled[in.reminders[0].path]; ok {
			in.add(in.reminders[0].path, maybe)
		}
	}
	for ; len(in.order) > 0 && len(batch) < 512; in.order = in.order[1:] {
		if h, ok := in.hints[in.order[0]]; ok {
			batch = append(batch, hinted{in.order[0], h | in.unsettled[in.order[0]].hint})
			delete(in.hints, in.order[0])
		}
	}
	in.looking = len(batch) > 0
	return batch, pause
}

func (t *Tree) lookLoop(ctx context.Context) {
	t.mu.Lock()
	found := len(t.intake.hints)
	t.mu.Unlock()
	for starting := true; ctx.Err() == nil; {
		batch, pause := t.nextHints()
		if len(batch) > 0 {
			t.room(ctx)
			t.lookAt(ctx, batch)
		}
		if found -= len(batch); starting && (found <= 0 || len(batch) == 0) {
			starting = false
			close(t.started)
		}
		if len(batch) == 0 {
			t.intake.wake.wait(ctx, pause)
		}
	}
}

// lookAt records, in one commit, whatever has changed among a batch of paths.
func (t *Tree) lookAt(ctx context.Context, batch []hinted) {
	var (
		found  []*finding
		paths  []string
		again  []hinted
		failed error
	)
	t.listed = map[string]listing{}
	for _, h := range batch {
		t.claim(h.path)
		f, err := t.look(h.path, h.hint)
		if f != nil {
			found, paths = append(found, f), append(paths, h.path)
		} else {
			t.release(h.path)
		}
		if err != nil {
			again, failed = append(again, h), err
		}
	}
	if err := t.record(found); err != nil {
		again, failed = batch, err
	}
	t.release(paths...)
	if failed != nil {
		if !outage.Report(t.Log, failed) {
			t.Log.Error().Err(failed).Msg("cannot record changed files; they stay where they are and are tried again")
		}
		newSignal().wait(ctx, time.Second)
		for _, h := range again {
			t.hint(h.path, h.hint)
		}
	}
}

// settled reports whether path has had this stamp for the settle time. If not,
// it will be looked at again when it might have.
func (t *Tree) settled(path string, stamp journal.Stamp, h hint) bool {
	t.mu.Lock()
	u, ok := t.intake.unsettled[path]
	t.mu.Unlock()
	if ok && u.stamp == stamp {
		if time.Since(u.since) >= t.settings().Settle {
			return true
		}
		t.mu.Lock()
		u.hint |= h
		t.intake.unsettled[path] = u
		t.mu.Unlock()
		return false
	}
	if h&rested == 0 {
		t.unsettle(path, stamp, h)
	}
	return h&rested != 0
}

// unsettle starts the settle time of a path anew.
func (t *Tree) unsettle(path string, stamp journal.Stamp, h hint) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	u := unsettled{stamp: stamp, first: now, since: now, hint: h &^ (rested | counted)}
	if before, ok := t.intake.unsettled[path]; ok {
		u.first, u.restless = before.first, before.restless+min(now.Sub(before.since), t.settings().Settle+longestGap)
	}
	t.intake.unsettled[path] = u
	t.remind(path)
}

// remind has an unsettled path looked at again after the settle time. The caller holds t.mu.
func (t *Tree) remind(path string) time.Time {
	// The floor keeps a settle time of 0 from spinning on a file that is held open.
	at := time.Now().Add(max(t.settings().Settle, 5*time.Millisecond))
	t.intake.reminders = append(t.intake.reminders, reminder{path, at})
	return at
}

func (t *Tree) forget(path string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.intake.unsettled, path)
}
