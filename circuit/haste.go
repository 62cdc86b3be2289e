package circuit

import (
	"context"
	"errors"
	"time"

	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// A node that only computes need not wait for its input to be committed: it can
// run inside that transaction, so a chain of such nodes costs one sync. The
// record is the same as if its runner had been very quick. Whatever is out of the
// ordinary, a failure included, is left to the runner, as if nothing had been tried.

// Every other commit waits meanwhile. So one transaction writes only so many files in
// this way, for only so long, and a node that takes that long by itself is given up.
const (
	mostInHaste    = 4096
	longestInHaste = 250 * time.Millisecond
)

var errNoHaste = errors.New("this cannot be done inside a commit")

func canHasten(n *topology.Node) bool {
	return n.Spec.Pure && n.RunsOn == "" && n.Quiet == nil && !n.Mirror && n.Gathering == topology.OneByOne && !n.Spec.Background && !n.Spec.Ticks
}

// hastens reports whether a new file may have a node run in its commit.
func (w *wiring) hastens(path string) bool {
	for _, watcher := range w.watchers(path) {
		if watcher.hasty && !watcher.unhasty.Load() {
			return true
		}
	}
	return false
}

// hasten runs a delivery in place of queuing it, and reports whether it could.
func (c *Circuit) hasten(tx *journal.Tx, m *member, w journal.Work) bool {
	if m.unhasty.Load() || c.crashes.isWary() || w.Input.Kind == journal.Delete || !w.Input.IsInline() || !tx.Durable() ||
		tx.Written() > mostInHaste || tx.Age() > longestInHaste {
		return false
	}
	// It overtakes nothing, and does not run before its node has started or after it has been replaced.
	r := c.runner(m.ID)
	if r == nil || r.member.Definition != m.Definition || r.active.Err() != nil || r.before.Load() != nil || tx.Summoned(m.ID) {
		return false
	}
	a := newAttempt(r, w)
	ctx, stop := context.WithCancel(c.working)
	defer stop() // for a node that is given up
	a.node, a.ctx, a.within = m, ctx, tx
	writes, err := a.activateBriefly()
	switch {
	case m.unhasty.Load():
		return false
	case err == nil:
		a.finished(journal.Done, "", writes)(tx)
	case errors.Is(err, errSkipped):
		a.finished(journal.Skipped, err.Error(), nil)(tx)
	default:
		return false
	}
	return true
}

// activateBriefly gives up a node that is slow, and cuts it off from the transaction.
func (a *attempt) activateBriefly() ([]write, error) {
	type outcome struct {
		writes []write
		err    error
	}
	done, limit := make(chan outcome, 1), time.NewTimer(longestInHaste)
	defer limit.Stop()
	go func() {
		writes, err := a.activate()
		done <- outcome{writes, err}
	}()
	select {
	case o := <-done:
		return o.writes, o.err
	case <-limit.C:
		a.mu.Lock() // which waits for a look at the transaction to end
		defer a.mu.Unlock()
		return nil, a.refuseHaste()
	}
}

// viewInHaste shows f the transaction, unless that may have gone on without the node.
func (a *attempt) viewInHaste(f func(*journal.View, journal.Work)) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.node.unhasty.Load() {
		return errNoHaste
	}
	f(&a.within.View, a.work)
	return nil // the transaction keeps the error
}

// refuseHaste is for what would keep the journal's writer waiting. A node that
// does so once will most likely do so again, and is not hastened after that.
func (a *attempt) refuseHaste() error {
	a.node.unhasty.Store(true)
	return errNoHaste
}

// hastyHost has no steps. Reads are refused where they are pinned.
type hastyHost struct{ home }

func (h hastyHost) Step(context.Context, Step) ([]byte, error) { return nil, h.attempt.refuseHaste() }

func (h hastyHost) Reserve(context.Context, int64, int64, ...Budget) (int64, func(int64), error) {
	return 0, nil, h.attempt.refuseHaste()
}

func (hastyHost) Pause(string) func() { return func() {} }
