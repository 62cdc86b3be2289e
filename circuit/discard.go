package circuit

import "github.com/myelin/myelin/circuit/internal/journal"

// Discard returns the update that deletes the input's file, whose content stays
// in the journal. There is none if the file has changed since. While any work
// still needs the file, the error is a [*Wait].
//
// The node's type must be [topology.Spec.Background], or it waits for itself.
func (in *Activation) Discard() ([]Update, error) {
	var current bool
	var needing int64
	err := in.view(func(v *journal.View, w journal.Work) {
		current, needing = v.File(w.Path).Head == w.Version, v.Needing(w.Path)
	})
	switch {
	case err != nil || !current:
		return nil, err
	case needing != 0:
		return nil, &Wait{
			For: ForWork, Reason: "other work still needs " + in.Input.Path, root: needing,
			holds: func(v *journal.View) bool { return v.Needing(in.Input.Path) == needing },
		}
	}
	return []Update{{erase: in.Input.Path}}, nil
}
