package circuit

import (
	"time"

	"github.com/myelin/myelin/internal/base/outage"
	"github.com/myelin/myelin/internal/store/journal"
)

const (
	// clockLook is the real time between two readings of the clock.
	clockLook = time.Second
	// leastJump is the smallest change of the clock that is worth a line in the log.
	leastJump = time.Minute
)

// followClock notices a clock that is set, since the reading last, until the
// circuit stops. What is parked is due at a time of day, and after a jump back
// would wait that much longer.
func (c *Circuit) followClock(last int64) {
	ticker := time.NewTicker(clockLook)
	defer ticker.Stop()
	for looked, behind := time.Now(), false; ; {
		select {
		case <-c.stopping.Done():
			return
		case <-ticker.C:
		}
		now := c.now()
		passed, lived := time.Duration(now-last), time.Since(looked)
		last, looked = now, time.Now()
		if behind = behind || passed < 0; behind {
			err := c.journal.Write(func(tx *journal.Tx) {
				for _, m := range c.wiring.Load().members {
					c.recomputeDueTimes(tx, m.ID)
				}
			})
			outage.Report(c.log, err)
			behind = err != nil
		}
		if passed <= -leastJump {
			c.log.Warn().Stringer("by", (-passed).Round(time.Second)).
				Msg("the clock was set back, and timers go on from the new time; if that is wrong, correct the clock")
		} else if passed-lived >= leastJump {
			c.log.Warn().Stringer("by", (passed - lived).Round(time.Second)).
				Msg("the clock jumped forwards, or the machine slept, and what fell due is done once; if the time is wrong, correct the clock")
		}
	}
}

// recomputeDueTimes is for a start too, since the clock may have been set during the stop.
func (c *Circuit) recomputeDueTimes(tx *journal.Tx, node string) {
	tx.RecomputeDueTimes(node, c.now(), firstBackoff, longestBackoff)
}
