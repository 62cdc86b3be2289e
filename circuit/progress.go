package circuit

import (
	"slices"

	"github.com/myelin/myelin/internal/store/journal"
)

// Progress says how far the work under one root has come.
type Progress struct {
	// Taken is set once the circuit has the input, and Path is then its file.
	Taken bool
	Path  string
	// Busy is set while some of the work can go on by itself.
	Busy bool
	// Waits holds what cannot, and Failures what was set aside.
	Waits, Failures []Blocker
	// Effects are the finished steps that changed the world, in order.
	Effects []StepRecord
}

// A Blocker is a node, and why its work did not go on.
type Blocker struct {
	Node   string `json:"node"`
	Reason string `json:"reason"`
}

// Progress follows the [Input] that had this identity.
func (r *Reader) Progress(identity string) (p Progress, err error) {
	err = r.read(func(v *journal.View) {
		var root int64
		if root, p.Taken = v.Seen(identity, 0); p.Taken && root == 0 {
			p.Failures = []Blocker{{kernelName, "it was refused; errors/kernel/ says why"}}
		}
		p.Path = v.Version(root).Path
		deliveries := v.Under(root)
		for _, d := range deliveries {
			if d.State == journal.Failed {
				p.Failures = append(p.Failures, Blocker{d.Node, d.Reason})
			}
		}
		p.note(v, deliveries, map[int64]bool{root: true})
		// After the deliveries, so that work seen as finished has its effects listed.
		for _, s := range v.StepsUnder(root) {
			if s.Effect && s.State == journal.Finished {
				p.Effects = append(p.Effects, stepRecord(v, s))
			}
		}
	})
	return p, err
}

// note adds what holds up some deliveries. One that waits for other work is held
// up by whatever holds that up.
func (p *Progress) note(v *journal.View, deliveries []journal.Delivery, visited map[int64]bool) {
	for _, d := range deliveries {
		if d.State == journal.Behind {
			if d = v.Leader(d); d.ID == 0 {
				p.Busy = true
			}
		}
		switch {
		case d.State == journal.Waiting && d.Awaits != 0:
			if !visited[d.Awaits] {
				visited[d.Awaits] = true
				p.note(v, v.Under(d.Awaits), visited)
				p.Busy = p.Busy || len(p.Waits) == 0 // that root has just finished
			}
		case d.State == journal.Waiting && d.WaitFor != string(ForWork):
			if h := (Blocker{d.Node, d.Reason}); !slices.Contains(p.Waits, h) {
				p.Waits = append(p.Waits, h)
			}
		case d.State.Open():
			p.Busy = true
		}
	}
}
