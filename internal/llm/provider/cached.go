package provider

import (
	"context"
	"sync"
	"time"
)

// cached holds what a server said. Callers that come together share one look,
// also when it fails.
type cached[T any] struct {
	// life is 0 for a value that lasts until it is forgotten.
	life time.Duration

	mu   sync.Mutex
	last *look[T]
}

type look[T any] struct {
	done chan struct{}
	// These are set before done is closed.
	value     T
	err       error
	at        time.Time
	abandoned bool
}

func (c *cached[T]) get(ctx context.Context, ask func(context.Context) (T, error)) (T, error) {
	for {
		l, mine := c.join()
		if mine {
			l.value, l.err = ask(ctx)
			l.at, l.abandoned = time.Now(), l.err != nil && ctx.Err() != nil
			close(l.done)
			return l.value, l.err
		}
		select {
		case <-l.done:
			if !l.abandoned {
				return l.value, l.err
			}
		case <-ctx.Done():
			var none T
			return none, ctx.Err()
		}
	}
}

// join returns a look that is good or under way, or a new one for the caller to make.
func (c *cached[T]) join() (l *look[T], mine bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l = c.last; l != nil {
		select {
		case <-l.done:
			if l.err == nil && (c.life == 0 || time.Since(l.at) < c.life) {
				return l, false
			}
		default:
			return l, false
		}
	}
	c.last = &look[T]{done: make(chan struct{})}
	return c.last, true
}

func (c *cached[T]) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = nil
}
