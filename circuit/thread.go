package circuit

import (
	"cmp"
	"time"

	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// A Turn is a root, and what the circuit did in the world because of it.
type Turn struct {
	Root topology.File
	Time time.Time
	// Tick is set if the circuit stirred by itself.
	Tick bool
	// Untrusted names the source of a stranger's words in the root, if any.
	Untrusted string
	Effects   []StepRecord
}

// AwaitTurn returns a [*Wait] while an earlier root of the input's conversation
// still has work, and otherwise nil.
func (in *Activation) AwaitTurn() error {
	w := in.attempt.work
	if w.Thread == "" {
		return nil
	}
	var busy int64
	if err := in.view(func(v *journal.View, w journal.Work) { busy = v.BusyBefore(w.Thread, w.Root) }); err != nil || busy == 0 {
		return err
	}
	return &Wait{
		For: ForWork, Reason: "an earlier turn of its conversation is not finished", root: busy,
		holds: func(v *journal.View) bool { return v.BusyBefore(w.Thread, w.Root) == busy },
	}
}

// Root returns the file from which the input stems, and its id as in [PastTurn].
func (in *Activation) Root() (id int64, f topology.File, err error) {
	err = in.view(func(v *journal.View, w journal.Work) {
		root := v.Version(w.Input.Root)
		id, f = root.ID, topology.File{Path: root.Path, Content: v.Load(root.Content)}
	})
	return id, f, err
}

// Turns returns up to n earlier turns of the input's conversation, oldest first,
// and then the turn that the input itself belongs to.
func (in *Activation) Turns(n int) (turns []Turn, err error) {
	err = in.view(func(v *journal.View, w journal.Work) { turns = in.turnsUpTo(v, v.Version(w.Input.Root), n) })
	return turns, err
}

func (in *Activation) turnsUpTo(v *journal.View, last journal.Version, earlier int) (turns []Turn) {
	for _, root := range append(v.EarlierRoots(last.Thread, last.ID, earlier), last) {
		turn := Turn{
			Root: topology.File{Path: root.Path, Content: v.Load(root.Content)},
			Time: time.Unix(0, root.Time).In(in.Now.Location()), Tick: root.IsTick(), Untrusted: root.Untrusted,
		}
		for _, s := range v.StepsUnder(root.ID) {
			if s.Effect && s.State == journal.Finished && s.Delivery != in.attempt.work.ID {
				turn.Effects = append(turn.Effects, stepRecord(v, s))
			}
		}
		turns = append(turns, turn)
	}
	return turns
}

// Activity is what goes on in the circuit, apart from an activation's own root.
type Activity struct {
	// LastInput grows with each file from outside that a node is given. It is 0
	// if there has been none for long.
	LastInput int64
	// Busy is set while any such work is queued, running or waiting.
	Busy bool
	// Turns are the last of the conversation that was last spoken in.
	Turns []Turn
}

// Activity looks round the circuit. It recalls up to n turns.
func (in *Activation) Activity(n int) (a Activity, err error) {
	err = in.view(func(v *journal.View, w journal.Work) {
		a.LastInput, a.Busy = v.LastInput(w.Path, false).ID, v.BusyBeside(w.Root)
		if n == 0 {
			return
		}
		if spoken := v.LastInput(w.Path, true); spoken.ID != 0 {
			a.Turns = in.turnsUpTo(v, spoken, n-1)
		}
	})
	return a, err
}

// AwaitRoot returns a [*Wait] while the input's root has work, and otherwise nil.
// It is for a node that ticks, whose own wait is no part of that work.
func (in *Activation) AwaitRoot() error {
	root := in.attempt.work.Input.Root
	busy := func(v *journal.View) bool { return v.RootBusy(root) }
	var wait error
	err := in.view(func(v *journal.View, _ journal.Work) {
		if busy(v) {
			wait = &Wait{For: ForWork, Reason: "the work of its last tick is not finished", root: root, holds: busy}
		}
	})
	return cmp.Or(err, wait)
}

// More reports whether another input is ready for this node, after this one.
func (in *Activation) More() (more bool, err error) {
	err = in.view(func(v *journal.View, w journal.Work) { more = v.QueuedAfter(w.Delivery) })
	return more, err
}
