package circuit

import "time"

// A Clock tells the circuit's time, so that a test can run a day in moments.
// Timeouts and the settling of files concern the real world, and do not use it.
type Clock interface {
	Now() time.Time
	// At calls wake once, no later than t, unless stop is called first. It may
	// call it early, and wake must not block.
	At(t time.Time, wake func()) (stop func())
}

// SystemClock is the machine's clock.
type SystemClock struct{}

// Now returns the local time.
func (SystemClock) Now() time.Time { return time.Now() }

// At sleeps for half a minute at most, because Go's timers notice neither a
// suspended machine nor a clock that was set.
func (SystemClock) At(t time.Time, wake func()) func() {
	timer := time.AfterFunc(min(time.Until(t), 30*time.Second), wake)
	return func() { timer.Stop() }
}
