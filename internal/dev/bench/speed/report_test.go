//go:build linux

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATargetIsJudgedOnTheRatioOfMedians(t *testing.T) {
	var r results
	for _, v := range []float64{1, 90, 4} {
		r.add("large", "Myelin", v)
		r.add("large", floorName, 2*v)
		r.add("small", "Myelin", 2)
	}
	for want, target := range map[string]target{
		"0.50 **short**": {measure: "large", rival: floorName, higher: true, must: 0.65, aim: 0.9},
		"2 (reached)":    {measure: "large", baseline: "small", must: 3, aim: 1.5},
		"4 (aim met)":    {measure: "large", must: 30, aim: 20},
		"":               {measure: "large", rival: nodeRedName, higher: true, must: 1},
	} {
		assert.Equal(t, want, target.judge(&r, "Myelin"))
	}
}
