package harness

import (
	"context"
	"sync"
	"time"

	"github.com/myelin/myelin/internal/virtual"
)

const (
	// defaultStart is a Monday morning.
	defaultStart = "2030-01-07T09:00:00Z"
	// timerPatience is the real time that a node gets to set its timer.
	timerPatience = time.Second
)

// A clock is a virtual clock that can say which timer is next. A node sets its
// timer a moment after the circuit has gone idle, and a jump in that moment
// would merge two ticks into one.
type clock struct {
	*virtual.Clock

	mu     sync.Mutex
	timers map[*timer]bool
	set    chan struct{}
}

type timer struct {
	at   time.Time
	wake func()
}

func newClock(start time.Time) *clock {
	return &clock{Clock: virtual.NewClock(start), timers: map[*timer]bool{}, set: make(chan struct{}, 1)}
}

func (c *clock) At(at time.Time, wake func()) func() {
	t, stop := &timer{at, wake}, c.Clock.At(at, wake)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timers[t] = true
	select {
	case c.set <- struct{}{}:
	default:
	}
	return func() {
		stop()
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.timers, t)
	}
}

// next rings every timer early, since one may date from before the last commit,
// and waits until so many are set anew. It returns the first, which is zero if
// there is none, and how many there are.
func (c *clock) next(ctx context.Context, expected int) (time.Time, int) {
	c.mu.Lock()
	old := c.timers
	c.timers = map[*timer]bool{}
	c.mu.Unlock()
	for t := range old {
		t.wake()
	}
	ctx, cancel := context.WithTimeout(ctx, timerPatience)
	defer cancel()
	for {
		if first, n := c.pending(); n >= expected || ctx.Err() != nil {
			return first, n
		}
		select {
		case <-c.set:
		case <-ctx.Done():
		}
	}
}

func (c *clock) pending() (first time.Time, n int) {
	now := c.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	for t := range c.timers {
		if !t.at.After(now) {
			continue
		}
		if n++; n == 1 || t.at.Before(first) {
			first = t.at
		}
	}
	return first, n
}
