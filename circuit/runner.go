package circuit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/myelin/myelin/internal/base/outage"
	"github.com/myelin/myelin/internal/store/journal"
)

const (
	// fetchSize is how many deliveries a runner reads from its queue at once,
	// and fetchLife how long it trusts them to be the ones that are due.
	fetchSize = 128
	fetchLife = 100 * time.Millisecond
	// troublePause is the rest after the journal has failed.
	troublePause = time.Second
)

// A runner is the goroutine of one node. It takes what is due from the node's
// queue in the journal, and gives each to a worker.
//
// A worker's slot is free as soon as its result is submitted, so one sync serves
// many activations. The delivery stays open until that commit, and holds back
// the later versions of its file.
type runner struct {
	*Circuit
	member *boundNode
	woken  chan struct{}
	slots  chan struct{}
	// The runner has nothing to do, and its timer is set, while these two are equal.
	nudges, answered atomic.Int64

	// active ends when the node is changed or removed, or the circuit stops.
	// ended is closed when all that it began has been committed.
	active  context.Context
	retire  context.CancelFunc
	holding sync.WaitGroup
	ended   chan struct{}
	before  atomic.Pointer[runner] // the node's earlier runner, while that is finishing

	mu       sync.Mutex
	taken    map[int64]context.CancelCauseFunc // running, or submitted and not yet committed
	heldBack bool                              // so many are taken that it waits for the journal
	paused   int
	reason   string // why the paused ones wait
	lastLog  string
}

func newRunner(c *Circuit, m *boundNode) *runner {
	active, retire := context.WithCancel(c.stopping)
	return &runner{
		active: active, retire: retire, ended: make(chan struct{}),
		Circuit: c, member: m, taken: map[int64]context.CancelCauseFunc{},
		woken: make(chan struct{}, 1), slots: make(chan struct{}, m.Concurrency),
	}
}

func (r *runner) nudge() {
	r.nudges.Add(1)
	select {
	case r.woken <- struct{}{}:
	default:
	}
}

func (r *runner) run() {
	defer r.end()
	for r.takeOver(); r.active.Err() == nil; {
		var next int64
		nudges, now, more := r.nudges.Load(), r.now(), false
		if err := r.journal.Read(func(v *journal.View) {
			if more = r.dispatch(r.fetch(v, now)); !more {
				next = v.NextDue(r.member.ID, now)
			}
		}); err != nil {
			if !outage.Report(r.log, err) {
				r.log.Error().Err(err).Str("node", r.member.ID).Msg("cannot read the queue")
			}
			time.AfterFunc(troublePause, r.nudge)
		}
		if !more {
			r.sleep(next, nudges)
		}
	}
}

func (r *runner) end() {
	defer close(r.ended)
	r.holding.Wait()
	if closer, ok := r.member.impl.(io.Closer); ok {
		if err := closer.Close(); err != nil {
			r.log.Warn().Err(err).Str("node", r.member.ID).Msg("the node did not close cleanly")
		}
	}
}

func (r *runner) fetch(v *journal.View, now int64) []journal.Work {
	r.mu.Lock()
	taken := slices.Collect(maps.Keys(r.taken))
	r.heldBack = len(taken) >= r.member.Concurrency+2*fetchSize
	heldBack := r.heldBack
	r.mu.Unlock()
	if heldBack {
		return nil
	}
	return v.Due(r.member.ID, now, taken, fetchSize)
}

// dispatch reports whether more may be due than it has given to workers.
func (r *runner) dispatch(due []journal.Work) (more bool) {
	fetched := time.Now()
	for i, w := range due {
		select {
		case r.slots <- struct{}{}:
		case <-r.active.Done():
			return true
		}
		if r.active.Err() != nil || i > 0 && time.Since(fetched) > fetchLife {
			<-r.slots
			return true
		}
		r.busy.Add(1)
		r.holding.Add(1)
		r.hold(w.ID, func(error) {})
		r.running.Go(func() {
			defer func() { <-r.slots }()
			r.work(w)
		})
	}
	return len(due) == fetchSize
}

func (r *runner) sleep(until, nudges int64) {
	if until != 0 {
		defer r.opts.Clock.At(time.Unix(0, until), r.nudge)()
	}
	r.answered.Store(nudges)
	select {
	case <-r.woken:
	case <-r.active.Done():
	}
}

func (r *runner) work(w journal.Work) {
	commit := r.attempt(w)
	if commit == nil { // it was cut off by a stop, and stays in the queue
		r.release(w.ID, true)
		return
	}
	r.tree.Room()
	r.journal.Submit(commit, func(err error) {
		if err == nil {
			r.release(w.ID, false)
			return
		}
		if !outage.Report(r.log, err) && r.isNewMessage(err.Error()) {
			r.log.Error().Err(err).Str("node", w.Node).Msg("cannot commit; the input stays in the queue and is tried again")
		}
		time.AfterFunc(troublePause, func() { r.release(w.ID, true) })
	})
}

// attempt runs a delivery, unless that has brought the process down too often.
func (r *runner) attempt(w journal.Work) (commit func(*journal.Tx)) {
	if r.member.Spec.Ticks { // or its timer would stop for good
		return newAttempt(r, w).run()
	}
	release, err := r.crashes.take(r.active, w.ID)
	if errors.Is(err, errCrashes) {
		w.Attempts = 0 // so that only a person sends it round again
		cause := fmt.Errorf("%w; make it smaller, or if it is not to blame, run `myelin retry %s %s`", err, w.Node, w.Path)
		return func(tx *journal.Tx) { r.fail(tx, w, cause, true) }
	} else if err != nil {
		return nil
	}
	defer release()
	return newAttempt(r, w).run()
}

// hold marks a delivery as taken, with the way to cut its attempt off.
func (r *runner) hold(delivery int64, cancel context.CancelCauseFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.taken[delivery] = cancel
}

func (r *runner) interrupt(delivery int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if cancel := r.taken[delivery]; cancel != nil {
		cancel(nil)
	}
}

// release ends a worker's hold on a delivery. again says that it is still due as it was.
func (r *runner) release(delivery int64, again bool) {
	r.mu.Lock()
	delete(r.taken, delivery)
	again = again || r.heldBack
	r.mu.Unlock()
	r.finished.Add(1)
	r.busy.Add(-1)
	r.holding.Done()
	if again {
		r.nudge()
	}
}

// isNewMessage reports whether message differs from the last one that it was given, so
// that a thousand inputs that wait for one thing make one line in the log.
func (r *runner) isNewMessage(message string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	fresh := message != r.lastLog
	r.lastLog = message
	return fresh
}
