//go:build linux

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A bench is one invocation: its options, its folder and what it has measured.
type bench struct {
	scratch  string
	builds   []contender // of Myelin
	all      []contender // with the floor and the peers
	only     []string
	hops     []int
	runs     int
	single   int
	burst    int
	patience time.Duration
	results  results

	scaleBurst, nodes, versions, queued, files int
	idle                                       time.Duration
}

var parts = []string{"latency", "throughput", "nodes", "history", "memory", "ready"}

func main() {
	log.SetFlags(0)
	command, args := measure, os.Args[1:]
	if len(args) > 0 && args[0] == "floor" {
		log.Fatal(floor(args[1:]))
	} else if len(args) > 0 && args[0] == "soak" {
		command, args = soak, args[1:]
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := command(ctx, args)
	stop()
	if err != nil {
		log.Fatal("speed: ", err)
	}
}

func measure(ctx context.Context, args []string) (err error) {
	var b bench
	var binaries []string
	flags := flag.NewFlagSet("speed", flag.ExitOnError)
	only := flags.String("only", strings.Join(parts, ","), "the parts to run")
	runtimes := flags.String("runtimes", strings.Join(runtimeNames, ","), "whose latency and throughput to measure")
	hops := flags.String("hops", "1,5", "the lengths of the chain")
	dir := flags.String("dir", os.TempDir(), "where to make the temporary folder; it must be on a disk")
	flags.Func("myelin", "a `binary` to measure, by default bin/myelin; give several to compare them", func(s string) error {
		binaries = append(binaries, strings.Split(s, ",")...)
		return nil
	})
	flags.IntVar(&b.runs, "runs", 5, "runs of each measurement")
	flags.IntVar(&b.single, "single", 300, "events sent one at a time, for latency")
	flags.IntVar(&b.burst, "burst", 10_000, "events sent at once, for throughput")
	flags.IntVar(&b.scaleBurst, "scale-burst", 4000, "events sent at once, for the parts nodes and history")
	flags.IntVar(&b.nodes, "nodes", 1000, "nodes in the large topology")
	flags.IntVar(&b.versions, "versions", 1_000_000, "versions in the long history")
	flags.IntVar(&b.queued, "queued", 100_000, "events in the queue, for memory")
	flags.IntVar(&b.files, "files", 100_000, "known files, for ready")
	flags.DurationVar(&b.idle, "idle", 15*time.Second, "the age of a process when its idle memory is read")
	flags.DurationVar(&b.patience, "patience", 10*time.Second, "the silence after which events count as missing")
	if err := parse(flags, args); err != nil {
		return err
	}
	if b.only, err = choose("-only", *only, parts); err != nil {
		return err
	}
	lengths, err := choose("-hops", *hops, []string{"1", "5"})
	if err != nil {
		return err
	}
	for _, l := range lengths {
		b.hops = append(b.hops, int(l[0]-'0'))
	}
	if err := b.enter(ctx, *runtimes, binaries); err != nil {
		return err
	}
	if b.scratch, err = scratchIn(*dir); err != nil {
		return err
	}
	defer clearAway(b.scratch)
	defer b.report(os.Stdout) // what was measured before a failure still counts
	return b.run(ctx)
}

func (b *bench) run(ctx context.Context) error {
	if err := b.race(ctx); err != nil {
		return err
	}
	for _, c := range b.comparisons() {
		if b.wants(c.part) {
			if err := b.compare(ctx, c); err != nil {
				return err
			}
		}
	}
	if b.wants("memory") {
		if err := b.measureIdle(ctx); err != nil {
			return err
		}
		for _, build := range b.builds {
			if err := b.measureQueued(ctx, build); err != nil {
				return err
			}
		}
	}
	if b.wants("ready") {
		return b.measureReady(ctx)
	}
	return nil
}

func (b *bench) wants(part string) bool { return slices.Contains(b.only, part) }

// parse refuses stray arguments, and sizes under one.
func parse(flags *flag.FlagSet, args []string) error {
	err := flags.Parse(args)
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected %q; -h lists the flags", flags.Arg(0))
	}
	flags.Visit(func(f *flag.Flag) {
		if g, ok := f.Value.(flag.Getter); ok {
			if n, ok := g.Get().(int); ok && n < 1 {
				err = errors.Join(err, fmt.Errorf("-%s is %d; give 1 or more", f.Name, n))
			}
		}
	})
	return err
}

func choose(option, list string, known []string) ([]string, error) {
	chosen := strings.Split(list, ",")
	for _, c := range chosen {
		if !slices.Contains(known, c) {
			return nil, fmt.Errorf("%s has no %q; choose from %s", option, c, strings.Join(known, ","))
		}
	}
	return chosen, nil
}
