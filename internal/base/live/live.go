// Package live passes on what happens in a running process to whoever watches. A
// watcher that falls behind misses events, and never holds anything up. It must
// not know what the events mean.
package live

import (
	"context"
	"encoding/json"
	"sync"
	"time"
)

// kept is how many events a watcher may fall behind.
const kept = 2048

// An Event is one thing that happened.
type Event struct {
	// ID grows by one from event to event, and is greater than those of earlier processes.
	ID   int64           `json:"id"`
	Kind string          `json:"kind"`
	Data json.RawMessage `json:"data"`
}

// A Feed keeps the latest events.
type Feed struct {
	mu          sync.Mutex
	first, next int64
	ring        [kept]Event
	// grown is closed at the next event. It is nil while nobody waits.
	grown chan struct{}
}

// NewFeed returns an empty feed.
func NewFeed() *Feed {
	first := time.Now().UnixMicro()
	return &Feed{first: first, next: first}
}

// Publish adds an event, whose data the caller must not change afterwards.
func (f *Feed) Publish(kind string, data json.RawMessage) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ring[f.next%kept] = Event{f.next, kind, data}
	if f.next++; f.grown != nil {
		close(f.grown)
		f.grown = nil
	}
}

// Last returns the id after which only what is still to come follows.
func (f *Feed) Last() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.next - 1
}

// After waits for the events that follow an id. missed says that some between
// are no longer kept, or that the id is not of this feed.
func (f *Feed) After(ctx context.Context, id int64) (events []Event, missed bool, err error) {
	for {
		f.mu.Lock()
		oldest := max(f.first, f.next-kept)
		if missed = id+1 < oldest || id >= f.next; missed {
			id = oldest - 1
		}
		for n := id + 1; n < f.next; n++ {
			events = append(events, f.ring[n%kept])
		}
		if f.grown == nil {
			f.grown = make(chan struct{})
		}
		grown := f.grown
		f.mu.Unlock()
		if missed || len(events) > 0 {
			return events, missed, nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
}
