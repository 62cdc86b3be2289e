package retry

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestThePauseDoublesUpToTheLongest(t *testing.T) {
	b := Backoff{First: time.Second, Longest: 5 * time.Second}
	var last time.Duration
	for i, seconds := range []time.Duration{1, 2, 4, 5, 5} {
		last = b.Next(last)
		assert.Equal(t, seconds*time.Second, last)
		assert.Equal(t, last, b.After(i+1))
	}
	assert.Equal(t, b.First, b.After(0))
	assert.Equal(t, b.Longest, b.After(math.MaxInt))
}

func TestAFirstPauseOverTheLongestStays(t *testing.T) {
	b := Backoff{First: time.Hour, Longest: time.Minute}
	assert.Equal(t, time.Hour, b.Next(time.Hour))
	assert.Equal(t, time.Hour, b.After(3))
}
