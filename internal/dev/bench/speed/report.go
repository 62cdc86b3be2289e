//go:build linux

package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
)

// A target is a row of the first table. Its figure is a build's median of
// measure, divided by the median of baseline for rival if either is set.
type target struct {
	title           string // by default the measure
	measure         string
	baseline, rival string
	higher          bool    // is better
	must, aim       float64 // an aim of 0 is none
}

func (b *bench) targets() []target {
	all := []target{
		{title: "Median latency, one node, against the floor", measure: latency(1), rival: floorName, must: 3, aim: 1.5},
		{title: "Median latency, five nodes, against the floor", measure: latency(5), rival: floorName, must: 4, aim: 2},
	}
	for _, hops := range b.hops {
		title := "Throughput, " + chain(hops) + ", against "
		all = append(all, target{title: title + "the floor", measure: throughput(hops), rival: floorName, higher: true, must: 0.65, aim: 0.9})
		for _, peer := range []string{nodeRedName, langGraphName} {
			all = append(all, target{title: title + peer, measure: throughput(hops), rival: peer, higher: true, must: 1})
		}
	}
	for _, c := range b.comparisons() {
		all = append(all,
			target{title: "Processor time for an event, " + c.title, measure: c.large.cpu(), baseline: c.small.cpu(), must: 1.5, aim: 1.1},
			target{title: "Wall time for an event, " + c.title, measure: c.large.wall(), baseline: c.small.wall(), must: 1.5, aim: 1.1})
	}
	return append(all,
		target{measure: idleMemory, must: 30, aim: 20},
		target{measure: b.queuedMemory("Resident"), must: 120, aim: 60},
		target{measure: ready(0), must: 100, aim: 30},
		target{measure: ready(b.files), must: 2000, aim: 700})
}

// judge gives an empty text if the figure was not measured.
func (t target) judge(r *results, who string) string {
	own := r.of(t.measure, who)
	against := []float64{1}
	if t.rival != "" {
		against = r.of(t.measure, t.rival)
	} else if t.baseline != "" {
		against = r.of(t.baseline, who)
	}
	if len(own) == 0 || len(against) == 0 {
		return ""
	}
	v := median(own) / median(against)
	meets := func(bound float64) bool { return t.higher && v >= bound || !t.higher && v <= bound }
	switch {
	case !meets(t.must):
		return figure(v) + " **short**"
	case t.aim > 0 && meets(t.aim):
		return figure(v) + " (aim met)"
	}
	return figure(v) + " (reached)"
}

func (t target) bound(v float64) string {
	if v == 0 {
		return ""
	} else if t.higher {
		return fmt.Sprint("≥ ", v)
	}
	return fmt.Sprint("≤ ", v)
}

func (b *bench) report(w io.Writer) {
	r := &b.results
	if len(r.measures) == 0 {
		return
	}
	var builds, everyone []string
	for _, c := range b.builds {
		builds = append(builds, c.name)
	}
	for _, c := range slices.Concat(b.all, b.builds) {
		if _, ran := r.missing[c.name]; ran && !slices.Contains(everyone, c.name) {
			everyone = append(everyone, c.name)
		}
	}
	var verdicts, medians [][]string
	for _, t := range b.targets() {
		if cells := across(builds, func(who string) string { return t.judge(r, who) }); strings.Join(cells, "") != "" {
			verdicts = append(verdicts, slices.Concat([]string{cmp.Or(t.title, t.measure)}, cells, []string{t.bound(t.must), t.bound(t.aim)}))
		}
	}
	for _, measure := range r.measures {
		medians = append(medians, append([]string{measure}, across(everyone, func(who string) string { return spread(r.of(measure, who)) })...))
	}
	medians = append(medians, append([]string{"Events missing, in all runs"}, across(everyone, func(who string) string { return fmt.Sprint(r.missing[who]) })...))
	fmt.Fprintf(w, "From medians of interleaved runs (%d of each), on %d cores.\n", b.runs, runtime.NumCPU())
	table(w, slices.Concat([]string{""}, builds, []string{"Must reach", "Aim"}), verdicts)
	table(w, append([]string{"Median (least to most)"}, everyone...), medians)
}

func across(names []string, cell func(string) string) (cells []string) {
	for _, name := range names {
		cells = append(cells, cell(name))
	}
	return cells
}

func spread(values []float64) string {
	if len(values) == 0 {
		return ""
	}
	least, most := figure(slices.Min(values)), figure(slices.Max(values))
	if least == most {
		return least
	}
	return fmt.Sprintf("%s (%s to %s)", figure(median(values)), least, most)
}

func table(w io.Writer, head []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(w, "\n| %s |\n|%s\n", strings.Join(head, " | "), strings.Repeat("---|", len(head)))
	for _, row := range rows {
		fmt.Fprintf(w, "| %s |\n", strings.Join(row, " | "))
	}
}
