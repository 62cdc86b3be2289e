package circuit

import (
	"time"

	"github.com/myelin/myelin/circuit/internal/journal"
	"github.com/myelin/myelin/internal/outage"
)

// An outage, such as a full disk, is no fault of an input, and costs it nothing.

// stalled parks the delivery until an outage may have ended. It returns nil for
// any other error. It writes no notice, for which there may be no room.
func (a *attempt) stalled(err error) func(*journal.Tx) {
	r := a.runner
	if isPermanent(err) || !outage.Report(r.log, err) {
		return nil
	}
	d := a.parking(journal.Waiting, r.now()+int64(troublePause), outage.Explain(err))
	if d.WaitFor, d.Line = string(ForService), "disk"; r.opts.Once {
		d.Due = journal.Never
	}
	return func(tx *journal.Tx) { tx.Park(d, a.work.Line) }
}

// insist repeats a write through an outage, until the circuit stops. It is for
// the outcome of a step, which exists only in memory and cannot be had again.
func (a *attempt) insist(write func() error) error {
	err := write()
	if !outage.Report(a.runner.log, err) {
		return err
	}
	a.timer.pause()
	defer a.timer.resume()
	for outage.Report(a.runner.log, err) {
		select {
		case <-a.runner.working.Done():
			return err
		case <-time.After(troublePause):
			err = write()
		}
	}
	return err
}
