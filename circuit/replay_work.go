package circuit

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

const unknownReason = "a replay cannot know what it does"

// work deals with one delivery that is due.
func (r *replay) work(w journal.Work) error {
	m, t := *r.c.wiring.Load().node(w.Node), r.recorded[w.ID]
	once := *m.Node
	once.Retries, m.Node = 0, &once // a second attempt would meet the same record
	runner := newRunner(r.c, &m)
	defer runner.retire()

	var a *attempt
	if err := r.commit(func(tx *journal.Tx, record *journal.View) {
		switch {
		case m.Spec.Ticks: // its ticks come from the record
			r.closeAs(tx, record, w.Delivery, journal.Skipped, "")
		case t != nil && !t.due:
			w.State, w.Due = journal.Queued, journal.Never
			tx.Park(w.Delivery, w.Line)
		case t != nil && (t.State == journal.Failed || t.State == journal.Cancelled || r.MaySkip(m.Node, w.Path) && t.passed(record)):
			r.closeAs(tx, record, w.Delivery, t.State, t.Reason)
		case m.Gathering == topology.ByRoot && r.unknown[r.origin(w.Root)][w.Node]:
			r.giveUp(tx, record, w)
		default:
			if a = newAttempt(runner, w); t != nil {
				r.useRecordedView(tx, record, a, t)
			}
		}
	}); err != nil || a == nil {
		return err
	}
	outcome := a.run()
	if outcome == nil {
		return context.Canceled
	}
	return r.commit(func(tx *journal.Tx, record *journal.View) {
		if r.metUnknown(tx, a) {
			r.giveUp(tx, record, w)
			return
		}
		outcome(tx)
		r.pairWritten(tx, w.ID)
		if w.Delivery = tx.Delivery(w.ID); w.WaitFor == string(ForPerson) || w.WaitFor == string(ForService) {
			r.giveUp(tx, record, w)
		}
	})
}

// passed reports whether the original's node did nothing, and looked at no file of the circuit.
func (t *recordedDelivery) passed(record *journal.View) bool {
	p := parsePins(t.Pins)
	maps.DeleteFunc(p.Reads, func(path string, _ int64) bool { return isPrivate(path) })
	return t.State == journal.Done && len(t.wrote)+len(p.Reads)+len(p.Globs)+len(record.Steps(t.ID)) == 0
}

// useRecordedView gives an attempt the clock of its original, and the files as they stood when that read them.
func (r *replay) useRecordedView(tx *journal.Tx, record *journal.View, a *attempt, t *recordedDelivery) {
	input := record.Version(t.Version)
	a.work.Input.Time, a.work.Input.Number = input.Time, input.Number
	if t.Reason == overtakenReason || a.work.Started == t.Started && a.work.Pins != "" {
		return // it never began, or this is its second go
	}
	a.work.Started = t.Started
	// What has taken a step does not rest, and is not overtaken.
	tx.SaveStep(journal.Step{Delivery: a.work.ID, State: journal.Rejected})
	asOf := func(next int64) int64 {
		if mark, passed := r.marks[next]; passed {
			return max(mark, a.work.Version)
		} else if next != 0 && next < r.past.first {
			return max(next-1, a.work.Version)
		}
		return tx.LastVersion()
	}
	p := parsePins(t.Pins)
	a.pins.Reads, a.pins.Globs = map[string]int64{}, map[string]int64{}
	for glob, last := range p.Globs {
		a.pins.Globs[glob] = asOf(last + 1)
	}
	for path, id := range p.Reads {
		switch {
		case !isPrivate(path):
			a.pins.Reads[path] = tx.VersionAt(path, asOf(record.NextVersion(path, id))).ID
		case a.node.Agent != "" && strings.HasPrefix(path, notePrefix): // it describes the folder as that was then
			r.c.record(tx, tx.File(path), journal.Version{Kind: journal.Delete})
		}
	}
}

// metUnknown reports whether an attempt met a step or a file that is unknown.
func (r *replay) metUnknown(tx *journal.Tx, a *attempt) bool {
	for glob := range a.pins.Globs {
		pattern, _ := topology.ParsePattern(glob) // it was pinned, so it parses
		for path := range r.doubtful {
			if pattern.Match(path) {
				return true
			}
		}
	}
	for path := range a.pins.Reads {
		if r.doubtful[path] {
			return true
		}
	}
	return slices.ContainsFunc(tx.Steps(a.work.ID), func(s journal.Step) bool { return s.State == journal.Unknown })
}

func (r *replay) giveUp(tx *journal.Tx, record *journal.View, w journal.Work) {
	r.closeAs(tx, record, w.Delivery, journal.Skipped, unknownReason)
	if r.markUnknown(r.origin(w.Root), w.Node); r.recorded[w.ID] != nil {
		for _, out := range r.recorded[w.ID].wrote {
			if !isPrivate(out.Path) {
				r.doubtful[out.Path] = true
			}
		}
	}
}

// step is [Activation.Step] in a replay, which never calls Do itself.
func (r *replay) step(ctx context.Context, a *attempt, s Step, step journal.Step) ([]byte, error) {
	q := Question{Step: s, Node: a.node.Node}
	if err := r.record.Read(func(v *journal.View) {
		var own []journal.Step
		if t := r.recorded[a.work.ID]; t != nil {
			own, q.OwnSteps = v.Steps(t.ID), []StepRecord{}
		}
		for _, earlier := range own {
			q.OwnSteps = append(q.OwnSteps, stepRecord(v, earlier))
		}
		if same := r.nearest(v, a, step, own); same.ID != 0 {
			q.Recorded = new(stepRecord(v, same))
		}
	}); err != nil {
		return nil, err
	}
	value, err := r.Answer(ctx, q)
	switch {
	case errors.Is(err, ErrUnanswered):
		step.State = journal.Unknown
		return nil, Permanent(errors.Join(err, a.save(&step, nil)))
	case err != nil:
		return nil, err
	}
	step.State = journal.Finished
	return value, a.save(&step, &Result{Value: value})
}

// nearest finds a finished step with the same request: the original's own of that
// name, one under the same root, or any.
func (r *replay) nearest(record *journal.View, a *attempt, step journal.Step, own []journal.Step) journal.Step {
	same := func(s journal.Step) bool { return s.State == journal.Finished && s.Fingerprint == step.Fingerprint }
	if i := slices.IndexFunc(own, func(s journal.Step) bool { return same(s) && s.Name == step.Name }); i >= 0 {
		return own[i]
	}
	under := record.StepsUnder(r.origin(a.work.Root))
	if i := slices.IndexFunc(under, same); i >= 0 {
		return under[i]
	}
	return record.Alike(step.Fingerprint, step.Time)
}
