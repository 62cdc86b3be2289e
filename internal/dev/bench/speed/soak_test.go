//go:build linux

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASoakFailsOnGrowthAndNotOnNoise(t *testing.T) {
	for _, g := range gauges {
		_, last, allowed := g.thirds([]float64{10, 20, 30, 40, 50, 60, 70, 80, 90, 100})
		assert.Greater(t, last, allowed, "%s grows", g.title)
		_, last, allowed = g.thirds([]float64{10, 30, 48, 52, 47, 50, 51, 49, 90, 53})
		assert.LessOrEqual(t, last, allowed, "%s is level but for a spike", g.title)
	}
}
