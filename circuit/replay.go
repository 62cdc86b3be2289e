package circuit

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// A replay works on two copies of a journal: the record, and a scratch one that
// is wound back. It has no runners and no folder. It walks through the record,
// one activation at a time, and holds each delivery back until its original, the
// same delivery in the record, has its turn. So work that overlapped commits in
// the same order again, and work that has no original is done at once.

// A Replay runs what a journal has recorded through another topology. It only
// reads the folders of its Options.
type Replay struct {
	Options
	// Scratch is an empty folder.
	Scratch string
	Since   time.Time
	// SetClock moves the clock of the Options.
	SetClock func(time.Time)
	// Answer is called in place of every step's Do, perhaps from several goroutines.
	Answer func(context.Context, Question) ([]byte, error)
	// MaySkip reports whether a node may pass over a file for a reason that no
	// journal holds. It then does so just where it did.
	MaySkip func(n *topology.Node, path string) bool
	// Compare is shown each root as it was and as it would be. What the unknown
	// nodes would make of it cannot be said.
	Compare func(was, would RunDetail, unknown map[string]bool)
}

// A Question is a step that a replay has come to.
type Question struct {
	Step
	Node *topology.Node
	// Recorded is the nearest finished step with the same request, if there is one.
	Recorded *StepRecord
	// OwnSteps holds the steps that this activation took in the record. It is nil if
	// the activation is new.
	OwnSteps []StepRecord
}

// ErrUnanswered is how [Replay.Answer] ends an activation as unknown.
var ErrUnanswered = errors.New("the record has no result for this step")

type replay struct {
	Replay
	ctx     context.Context
	c       *Circuit
	record  *journal.Journal
	past    *past
	nodes   []string
	edges   []topology.Edge
	scanned int64 // the last scratch delivery that has been looked at

	// These go from ids of the record to those of the scratch journal, or back.
	versions, origins, deliveries map[int64]int64
	recorded                      map[int64]*recordedDelivery
	// marks holds, for a recorded version, the last scratch version before its turn.
	marks map[int64]int64

	// unknown holds nodes by the recorded root, and doubtful the paths that they would write.
	unknown  map[int64]map[string]bool
	doubtful map[string]bool
}

// Run has nothing to compare where no circuit has run. It moves Since forward to
// where the history is whole.
func (o *Replay) Run(ctx context.Context) (err error) {
	// Retention spares the blobs meanwhile. The lock's file is not made, since the project is not to change.
	blobs := flock.New(filepath.Join(o.StateDir, "blobs.lock"), flock.SetFlag(os.O_RDONLY))
	defer blobs.Close()
	if _, err := blobs.TryRLockContext(ctx, 20*time.Millisecond); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	r := &replay{
		Replay: *o, ctx: ctx, edges: o.Topology.Edges(), recorded: map[int64]*recordedDelivery{},
		versions: map[int64]int64{}, origins: map[int64]int64{}, deliveries: map[int64]int64{}, marks: map[int64]int64{},
		unknown: map[int64]map[string]bool{}, doubtful: map[string]bool{},
	}
	recordDir := filepath.Join(o.Scratch, "record")
	if r.record, err = journal.Borrow(o.StateDir, recordDir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.record.Close()) }()
	if err := r.record.Write((*journal.Tx).IndexFingerprints); err != nil {
		return err
	}
	scratch, err := journal.Borrow(recordDir, filepath.Join(o.Scratch, "scratch"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	r.c = newCircuit(o.Options, scratch)
	r.c.tree, r.c.replay = noFolder{replay: r}, r
	defer r.c.stop()
	defer context.AfterFunc(ctx, r.c.cutOff)()
	for _, n := range o.Topology.Nodes {
		r.nodes = append(r.nodes, n.ID)
	}
	if err := r.record.Read(func(v *journal.View) {
		if whole := wholeSince(v); whole.After(o.Since) {
			o.Since, r.Since = whole, whole
		}
		r.past = readPast(v, o.Since.UnixNano())
	}); err != nil {
		return err
	}
	if err := r.walk(); err != nil {
		return err
	}
	return r.compare()
}

// afterwards is how far the clock runs on after the record's end, for new work that rests.
const afterwards = time.Hour

func (r *replay) walk() error {
	r.SetClock(r.Since)
	if err := r.commit(r.rewind); err != nil {
		return err
	}
	for _, e := range r.past.events {
		if err := r.drain(e.time); err != nil {
			return err
		}
		r.SetClock(time.Unix(0, e.time))
		if err := r.commit(func(tx *journal.Tx, record *journal.View) { r.applyEvent(tx, record, e) }); err != nil {
			return err
		}
		if err := r.drain(e.time); err != nil {
			return err
		}
	}
	return r.drain(r.c.now() + int64(afterwards))
}

// commit makes a change, and finds the originals of the deliveries that it gave. As
// the only change in its transaction, it is never called twice.
func (r *replay) commit(change func(tx *journal.Tx, record *journal.View)) error {
	var err error
	read := r.record.Read(func(record *journal.View) {
		err = r.c.journal.Write(func(tx *journal.Tx) {
			change(tx, record)
			for _, d := range tx.DeliveriesAfter(r.scanned) {
				r.scanned = d.ID
				r.pair(tx, d)
			}
		})
	})
	return errors.Join(read, err)
}

// drain does all that is due by a time.
func (r *replay) drain(by int64) error {
	for r.ctx.Err() == nil {
		var w journal.Work
		if err := r.c.journal.Read(func(v *journal.View) {
			w.Delivery = v.Soonest(r.nodes, by)
			w.Input = v.Version(w.Version)
		}); err != nil || w.ID == 0 {
			return err
		}
		if w.Due > r.c.now() {
			r.SetClock(time.Unix(0, w.Due))
		}
		if err := r.work(w); err != nil {
			return err
		}
	}
	return r.ctx.Err()
}

// origin returns the id that a scratch version has in the record, or 0.
func (r *replay) origin(version int64) int64 {
	if version < r.past.first {
		return version
	}
	return r.origins[version]
}

// copyOf returns the id that a recorded version has in the scratch journal, or 0.
func (r *replay) copyOf(version int64) int64 {
	if version < r.past.first {
		return version
	}
	return r.versions[version]
}

// markUnknown notes that what a node makes of a recorded root is unknown, and so what
// all the nodes after it do.
func (r *replay) markUnknown(root int64, node string) {
	if r.unknown[root] == nil {
		r.unknown[root] = map[string]bool{}
	}
	if r.unknown[root][node] {
		return
	}
	r.unknown[root][node] = true
	for _, e := range r.edges {
		if e.From == node {
			r.markUnknown(root, e.To)
		}
	}
}

func (r *replay) compare() error {
	var err error
	read := r.record.Read(func(record *journal.View) {
		err = r.c.journal.Read(func(v *journal.View) {
			for _, root := range slices.Sorted(maps.Keys(r.past.roots)) {
				work := v.Under(r.copyOf(root))
				for _, d := range work {
					if t := r.recorded[d.ID]; d.State.Open() && t != nil && !t.State.Open() {
						r.markUnknown(root, d.Node) // it waits for something that never comes
					}
				}
				if r.past.roots[root] || len(work) > 0 {
					r.Compare(runDetail(record, root), runDetail(v, r.copyOf(root)), r.unknown[root])
				}
			}
		})
	})
	return errors.Join(read, err)
}
