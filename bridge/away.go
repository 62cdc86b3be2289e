package bridge

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/internal/base/durable"
)

// An Away is the spool of apps whose core is on another machine. It hands on
// their events, and borrows their calls for their desks.
type Away struct {
	spool *Spool
	name  string
	log   zerolog.Logger
}

// Borrower returns the name that [Spool.Away] gave this spool, if it ever did.
func (s *Spool) Borrower() string {
	content, _ := os.ReadFile(s.path(borrowerFile)) // a new name only makes a claim look cut off
	return as[string](content)
}

// Away is for the holder of the app lock, in a folder where no core runs.
func (s *Spool) Away(log zerolog.Logger) (*Away, error) {
	a := &Away{spool: s, name: s.Borrower(), log: log}
	if a.name != "" {
		return a, nil
	}
	a.name = NewID()
	return a, writeJSON(s.path(borrowerFile), a.name)
}

// Watch signals when events may have arrived, and at least every poll, until stop is called.
func (a *Away) Watch(poll time.Duration) (arrived <-chan struct{}, stop func()) {
	return a.spool.watch(a.log, poll, a.spool.path(inDir))
}

// Stirred is [Spool.Stirred].
func (a *Away) Stirred(app string) (rung <-chan struct{}, stop func()) { return a.spool.Stirred(app) }

// Forward gives send the events that wait, oldest first and in batches, and
// removes each batch once send has returned nil.
func (a *Away) Forward(send func([]Event) error) error {
	names, err := listInOrder(a.spool.path(inDir))
	for err == nil && len(names) > 0 {
		var events []Event
		var taken int
		if events, taken, err = a.gather(names); err == nil && len(events) > 0 {
			err = send(events)
		}
		for ; err == nil && taken > 0; taken-- {
			err, names = remove(a.spool.path(inDir, names[0])), names[1:]
		}
	}
	return err
}

// gather reads one batch from the first of names.
func (a *Away) gather(names []string) (events []Event, taken int, err error) {
	for size := 0; taken < len(names) && len(events) < batchEvents && size < batchBytes; taken++ {
		path := a.spool.path(inDir, names[taken])
		inputs, order, err := readEntry(path)
		if order != nil {
			err = errors.New("is an order, which can be given only at the circuit's home")
		}
		if order != nil || errors.Is(err, errDamaged) {
			kept := a.spool.path(damagedDir, names[taken])
			a.log.Error().Msgf("a spool entry %v; it is kept as %s", err, kept)
			err = durable.Move(path, kept)
		}
		if unlessMissing(err) != nil {
			return nil, 0, err
		}
		for _, in := range inputs {
			events, size = append(events, as[Event](in.Content)), size+len(in.Content)
		}
	}
	return events, taken, nil
}

// Borrow makes one visit for app, and puts the call that it is lent on the app's
// desk. It reports whether that desk still had a call, and so was lent none.
func (a *Away) Borrow(app string, lend func(Visit) (Loan, error)) (busy bool, err error) {
	v, err := a.visit(app)
	if err != nil {
		return false, err
	}
	loan, err := lend(v)
	if err != nil || v.Busy { // without its result, a claim would look cut off
		return v.Busy, err
	}
	for key := range v.Answers {
		if err := remove(a.spool.filesOf(app, key).result); err != nil {
			return false, err
		}
	}
	if loan.Key == "" {
		return false, nil
	}
	dir := a.spool.path(callsDir, app)
	if err := errors.Join(checkName("idempotency key", loan.Key, maxKeyBytes, "a1b2c3"), makeDir(dir)); err != nil {
		return false, err
	}
	defer a.spool.bells.ring(dir)
	if err := durable.WriteFile(a.spool.filesOf(app, loan.Key).waiting, loan.Request); err != nil {
		return false, cannotWrite(err)
	}
	return false, nil
}

// visit looks in the order of [callFiles], so that it misses no call.
func (a *Away) visit(app string) (Visit, error) {
	v := Visit{App: app, Borrower: a.name, Answers: map[string][]byte{}}
	for _, stage := range []string{callsDir, claimedDir} {
		names, err := list(a.spool.path(stage, app))
		if err != nil {
			return v, err
		}
		for _, name := range names {
			v.Busy = v.Busy || strings.HasSuffix(name, ".json")
		}
	}
	names, err := list(a.spool.path(resultsDir))
	for _, name := range names {
		if key, ours := strings.CutPrefix(strings.TrimSuffix(name, ".json"), app+"."); ours {
			if v.Answers[key], err = os.ReadFile(a.spool.path(resultsDir, name)); err != nil {
				return v, fmt.Errorf("cannot read a result in the spool: %w", err)
			}
		}
	}
	return v, err
}
