//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

// results holds a value from each run, for each measure and contender.
type results struct {
	measures []string // in the order in which they came
	values   map[[2]string][]float64
	missing  map[string]int
}

func (r *results) add(measure, who string, value float64) {
	if r.values == nil {
		r.values = map[[2]string][]float64{}
	}
	r.miss(who, 0) // which lists it in the report
	if !slices.Contains(r.measures, measure) {
		r.measures = append(r.measures, measure)
	}
	r.values[[2]string{measure, who}] = append(r.of(measure, who), value)
}

func (r *results) miss(who string, events int) {
	if r.missing == nil {
		r.missing = map[string]int{}
	}
	r.missing[who] += events
}

func (r *results) of(measure, who string) []float64 { return r.values[[2]string{measure, who}] }

func median(values []float64) float64 {
	s := slices.Sorted(slices.Values(values))
	return (s[(len(s)-1)/2] + s[len(s)/2]) / 2
}

// figure gives about three digits.
func figure(v float64) string {
	switch {
	case v >= 100 || v == math.Trunc(v):
		return humanize.Comma(int64(v + 0.5))
	case v >= 10:
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.2f", v)
}
