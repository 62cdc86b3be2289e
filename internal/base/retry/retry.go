// Package retry says how long to pause before something is tried again. It must
// not know a clock or do the waiting, since callers store their pauses or report them.
package retry

import "time"

// A Backoff is a pause that doubles with each failure in a row. A First that is
// over Longest stays as it is.
type Backoff struct{ First, Longest time.Duration }

// Next returns the pause that follows last, which is 0 if there was none.
func (b Backoff) Next(last time.Duration) time.Duration {
	return max(min(2*last, b.Longest), b.First)
}

// After returns the pause after so many failures in a row.
func (b Backoff) After(failures int) time.Duration {
	pause := b.First
	for ; failures > 1 && pause < b.Longest; failures-- {
		pause = b.Next(pause)
	}
	return pause
}
