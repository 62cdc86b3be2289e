package virtual_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/myelin/myelin/internal/author/virtual"
)

func TestTimersWakeOnceAndInOrder(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	clock := virtual.NewClock(start)
	var woken []time.Duration
	after := func(d time.Duration) func() {
		return clock.At(start.Add(d), func() { woken = append(woken, d) })
	}
	after(3 * time.Hour)
	after(2 * time.Hour)
	after(time.Hour)()
	after(0)
	assert.Equal(t, []time.Duration{0}, woken)

	next, pending := clock.Next()
	assert.True(t, pending)
	assert.Equal(t, start.Add(2*time.Hour), next)

	clock.Advance(5 * time.Hour)
	clock.Set(start)
	clock.Advance(4 * time.Hour)
	assert.Equal(t, []time.Duration{0, 2 * time.Hour, 3 * time.Hour}, woken)
	assert.Equal(t, start.Add(4*time.Hour), clock.Now())
	_, pending = clock.Next()
	assert.False(t, pending)
}
