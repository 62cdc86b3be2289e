package circuit

import (
	"maps"
	"slices"

	"github.com/myelin/myelin/internal/store/journal"
)

// modelStep is the kind of a step that asks a model.
const modelStep = "model"

// A PastTurn is a finished turn, and how the circuit came to its effects.
type PastTurn struct {
	Turn
	// ID grows from root to root.
	ID int64
	// UsedModel is set if any step under the root asked a model.
	UsedModel bool
	// Reads are the circuit's files that its activations read or looked for, sorted.
	Reads []string
}

// FinishedRoots returns the ids of the last n roots from outside whose work ran
// to its end, oldest first. Roots finish in any order, so an id may appear later
// than a greater one.
func (in *Activation) FinishedRoots(n int) (ids []int64, err error) {
	err = in.view(func(v *journal.View, _ journal.Work) { ids = v.FinishedRoots(n) })
	return ids, err
}

// PastTurn returns the turn of one of the [Activation.FinishedRoots].
func (in *Activation) PastTurn(id int64) (t PastTurn, err error) {
	err = in.view(func(v *journal.View, _ journal.Work) {
		t.ID, t.Turn = id, in.turnsUpTo(v, v.Version(id), 0)[0]
		t.UsedModel = slices.ContainsFunc(v.StepsUnder(id), func(s journal.Step) bool { return s.Kind == modelStep })
		for _, d := range v.Under(id) {
			t.Reads = slices.AppendSeq(t.Reads, maps.Keys(parsePins(d.Pins).Reads))
		}
	})
	slices.Sort(t.Reads)
	t.Reads = slices.DeleteFunc(slices.Compact(t.Reads), isPrivate)
	return t, err
}
