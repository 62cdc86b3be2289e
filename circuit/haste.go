package circuit

import (
	"context"
	"errors"

	"github.com/myelin/myelin/circuit/internal/journal"
	"github.com/myelin/myelin/topology"
)

// A node that only computes need not wait for its input to be committed: it can
// run inside that transaction, so a chain of such nodes costs one sync. The
// record is the same as if its runner had been very quick. Whatever is out of the
// ordinary, a failure included, is left to the runner, as if nothing had been tried.

// mostInHaste bounds the files that one transaction writes in this way, and so how long it keeps others waiting.
const mostInHaste = 4096

var errNoHaste = errors.New("this cannot be done inside a commit")

func canHasten(n *topology.Node) bool {
	return n.Spec.Pure && n.RunsOn == "" && n.Quiet == nil && !n.Mirror && n.Gathering == topology.OneByOne && !n.Spec.Background && !n.Spec.Ticks
}

// hastens reports whether a new file may have a node run in its commit.
func (w *wiring) hastens(path string) bool {
	for _, watcher := range w.watchers(path) {
		if watcher.hasty && !watcher.reads.Load() {
			return true
		}
	}
	return false
}

// hasten runs a delivery in place of queuing it, and reports whether it could.
func (c *Circuit) hasten(tx *journal.Tx, m *member, w journal.Work) bool {
	if m.reads.Load() || w.Input.Kind == journal.Delete || !w.Input.IsInline() || !tx.Durable() || tx.Written() > mostInHaste {
		return false
	}
	// It overtakes nothing, and does not run before its node has started or after it has been replaced.
	r := c.runner(m.ID)
	if r == nil || r.member.Definition != m.Definition || r.active.Err() != nil || r.before.Load() != nil || tx.Summoned(m.ID) {
		return false
	}
	a := newAttempt(r, w)
	a.node, a.ctx, a.within = m, c.working, tx
	writes, err := a.activate()
	switch {
	case m.reads.Load():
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

// hastyHost refuses what would wait for the folder or the journal's writer. A
// node that asks once will most likely ask again, so it is not hastened after that.
type hastyHost struct{ home }

func (h hastyHost) refuse() error {
	h.attempt.node.reads.Store(true)
	return errNoHaste
}

func (h hastyHost) Reserve(context.Context, int64, int64, ...Budget) (int64, func(int64), error) {
	return 0, nil, h.refuse()
}

func (h hastyHost) Step(context.Context, Step) ([]byte, error) { return nil, h.refuse() }
func (h hastyHost) Read(string) (topology.File, error)         { return topology.File{}, h.refuse() }
func (h hastyHost) Files(string) ([]topology.File, error)      { return nil, h.refuse() }

func (h hastyHost) ReadProject(topology.ProjectFile) (topology.File, error) {
	return topology.File{}, h.refuse()
}
