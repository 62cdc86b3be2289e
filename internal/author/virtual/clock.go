// Package virtual has a clock that moves only when it is told to, so that a
// day of a circuit's time can pass in moments. It must not know the kernel.
package virtual

import (
	"slices"
	"sync"
	"time"
)

// A Clock is safe for concurrent use.
type Clock struct {
	mu     sync.Mutex
	now    time.Time
	timers []*timer // earliest first
}

type timer struct {
	at   time.Time
	wake func()
}

// NewClock returns a clock that stands at start.
func NewClock(start time.Time) *Clock { return &Clock{now: start} }

// Now returns the time at which the clock stands.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// At calls wake when the clock reaches t, unless stop is called first. If it is
// there already, wake is called at once: the clock may have moved since the
// caller read it.
func (c *Clock) At(t time.Time, wake func()) (stop func()) {
	pending := &timer{t, wake}
	c.update(func() {
		c.timers = append(c.timers, pending)
		slices.SortStableFunc(c.timers, func(a, b *timer) int { return a.at.Compare(b.at) })
	})
	return func() {
		c.update(func() { c.timers = slices.DeleteFunc(c.timers, func(other *timer) bool { return other == pending }) })
	}
}

// Next returns the time of the earliest pending timer, if there is one.
func (c *Clock) Next() (time.Time, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.timers) == 0 {
		return time.Time{}, false
	}
	return c.timers[0].at, true
}

// Advance moves the clock on by d, and wakes the timers that it passes.
func (c *Clock) Advance(d time.Duration) { c.update(func() { c.now = c.now.Add(d) }) }

// Set puts the clock at t, which may be in its past, and wakes the timers that it passes.
func (c *Clock) Set(t time.Time) { c.update(func() { c.now = t.In(c.now.Location()) }) }

// update makes a change and then wakes what is due, outside the lock so that a
// timer may use the clock.
func (c *Clock) update(change func()) {
	c.mu.Lock()
	change()
	var due []*timer
	for ; len(c.timers) > 0 && !c.timers[0].at.After(c.now); c.timers = c.timers[1:] {
		due = append(due, c.timers[0])
	}
	c.mu.Unlock()
	for _, t := range due {
		t.wake()
	}
}
