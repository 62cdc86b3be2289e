//go:build linux

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A gauge has levelled off if the median of its last third is within a tenth,
// plus slack, of that of its middle third. Steady growth from nothing would add 60%.
type gauge struct {
	title  string
	metric string
	unit   float64
	slack  float64
}

const dataBytes = "data_bytes"

var gauges = []gauge{
	{title: "Resident (MB)", metric: "process_resident_memory_bytes", unit: 1e6, slack: 2},
	{title: "Goroutines", metric: "go_goroutines", unit: 1, slack: 8},
	{title: "Descriptors", metric: "process_open_fds", unit: 1, slack: 8},
	{title: "data/ (MB)", metric: dataBytes, unit: 1e6, slack: 2},
}

// thirds takes the ten samples of a run.
func (g gauge) thirds(samples []float64) (middle, last, allowed float64) {
	middle, last = median(samples[3:7]), median(samples[7:])
	return middle, last, middle*1.1 + g.slack
}

func soak(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("speed soak", flag.ExitOnError)
	events := flags.Int("events", 1_000_000, "events to put through")
	keep := flags.Duration("keep", 2*time.Second, "limits.keep; the first third of the run must last several times as long")
	binary := flags.String("myelin", "bin/myelin", "the binary")
	dir := flags.String("dir", os.TempDir(), "where to make the temporary folder; it must be on a disk")
	if err := parse(flags, args); err != nil {
		return err
	}
	build, err := myelin(*binary)
	if err != nil {
		return err
	}
	scratch, err := scratchIn(*dir)
	if err != nil {
		return err
	}
	defer clearAway(scratch)
	s, err := newSite(scratch, 1)
	if err != nil {
		return err
	}
	s.topology += tidy + keeping(*keep)
	p, err := build.start(ctx, s)
	if err != nil {
		return err
	}
	defer p.stop()

	head, rows, samples := []string{"Events", "Seconds"}, [][]string{}, make([][]float64, len(gauges))
	for _, g := range gauges {
		head = append(head, g.title)
	}
	defer func() { table(os.Stdout, head, rows) }()
	err = s.stream(ctx, p, *events, time.Minute, func(out int) error {
		m, err := s.metrics(ctx, p)
		if err != nil {
			return err
		}
		m[dataBytes] = sizeOf(filepath.Join(s.dir, "data"))
		row := []string{figure(float64(out)), figure(time.Since(p.began).Seconds())}
		for i, g := range gauges {
			if m[g.metric] == 0 {
				return fmt.Errorf("/metrics has no %s", g.metric)
			}
			samples[i], row = append(samples[i], m[g.metric]/g.unit), append(row, figure(m[g.metric]/g.unit))
		}
		log.Printf("%s events after %s s", row[0], row[1])
		rows = append(rows, row)
		return nil
	})
	if err != nil {
		return err
	}
	log.Print("every event came out once")
	summary := [][]string{{"Middle third", ""}, {"Last third", ""}, {"Allowed", ""}}
	for i, g := range gauges {
		middle, last, allowed := g.thirds(samples[i])
		for j, v := range []float64{middle, last, allowed} {
			summary[j] = append(summary[j], figure(v))
		}
		if last > allowed {
			err = errors.Join(err, fmt.Errorf("%s does not level off: it goes from %s to %s", g.title, figure(middle), figure(last)))
		}
	}
	rows = slices.Concat(rows, summary)
	return err
}

func keeping(d time.Duration) string { return fmt.Sprintf("limits: {keep: %s}\n", d) }

// sizeOf adds up the lengths of files and folders, passing over those that go meanwhile.
func sizeOf(dir string) (bytes float64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				bytes += float64(info.Size())
			}
		}
		return nil
	})
	return bytes
}
