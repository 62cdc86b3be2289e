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
	mostInline    = 4096
	longestInline = 250 * time.Millisecond
)

var errNotInline = errors.New("this cannot be done inside a commit")

func canRunInline(n *topology.Node) bool {
	return n.Spec.Pure && n.RunsOn == "" && n.Quiet == nil && !n.Mirror && n.Gathering == topology.OneByOne && !n.Spec.Background && !n.Spec.Ticks
}

// runsInline reports whether a new file may have a node run in its commit.
func (w *wiring) runsInline(path string) bool {
	for _, watcher := range w.watchers(path) {
		if watcher.inline && !watcher.inlineRefused.Load() {
			return true
		}
	}
	return false
}

// runInline runs a delivery in place of queuing it, and reports whether it could.
func (c *Circuit) runInline(tx *journal.Tx, m *boundNode, w journal.Work) bool {
	if m.inlineRefused.Load() || c.crashes.crashedLately() || w.Input.Kind == journal.Delete || !w.Input.IsInline() || !tx.Durable() ||
		tx.Written() > mostInline || tx.Age() > longestInline {
		return false
	}
	// It overtakes nothing, and does not run before its node has started or after it has been replaced.
	r := c.runner(m.ID)
	if r == nil || r.member.Definition != m.Definition || r.active.Err() != nil || r.before.Load() != nil || tx.HasOpenDelivery(m.ID) {
		return false
	}
	a := newAttempt(r, w)
	ctx, stop := context.WithCancel(c.working)
	defer stop() // for a node that is given up
	a.node, a.ctx, a.within = m, ctx, tx
	writes, err := a.activateInline()
	switch {
	case m.inlineRefused.Load():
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

// activateInline gives up a node that is slow, and cuts it off from the transaction.
func (a *attempt) activateInline() ([]write, error) {
	type outcome struct {
		writes []write
		err    error
	}
	done, limit := make(chan outcome, 1), time.NewTimer(longestInline)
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
		return nil, a.refuseInline()
	}
}

// viewInline shows f the transaction, unless that may have gone on without the node.
func (a *attempt) viewInline(f func(*journal.View, journal.Work)) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.node.inlineRefused.Load() {
		return errNotInline
	}
	f(&a.within.View, a.work)
	return nil // the transaction keeps the error
}

// refuseInline is for what would keep the journal's writer waiting. A node that
// does so once will most likely do so again, and is not run inline after that.
func (a *attempt) refuseInline() error {
	a.node.inlineRefused.Store(true)
	return errNotInline
}

// inlineHost has no steps. Reads are refused where they are pinned.
type inlineHost struct{ localHost }

func (h inlineHost) Step(context.Context, Step) ([]byte, error) { return nil, h.attempt.refuseInline() }

func (h inlineHost) Reserve(context.Context, int64, int64, ...Budget) (int64, func(int64), error) {
	return 0, nil, h.attempt.refuseInline()
}

func (inlineHost) Pause(string) func() { return func() {} }
