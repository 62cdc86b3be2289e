//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A contender is a runtime that can copy files along a chain of folders.
type contender struct {
	name          string
	single, burst int // the most events of each kind, if it is slow
	start         func(ctx context.Context, s site) (*process, error)
}

// A site is a project's folder. Every contender gets Myelin's layout.
type site struct {
	dir      string
	folders  []string // the inbox, and then one for each hop
	topology string
}

func (s site) path(folder string) string { return filepath.Join(s.dir, "data", "kernel", folder) }

func (s site) paths() (all []string) {
	for _, f := range s.folders {
		all = append(all, s.path(f))
	}
	return all
}

func newSite(scratch string, hops int) (s site, err error) {
	if s.dir, err = os.MkdirTemp(scratch, ""); err != nil {
		return s, err
	}
	s.folders = []string{"inbox"}
	for i := 1; i < hops; i++ {
		s.folders = append(s.folders, fmt.Sprint("hop", i))
	}
	s.folders, s.topology = append(s.folders, "out"), "nodes:\n"
	for i, f := range s.folders {
		if err := os.MkdirAll(s.path(f), 0o755); err != nil {
			return s, err
		}
		if i > 0 {
			s.topology += fanout("to-"+f, s.folders[i-1]+"/event_*.json", f+"/event_*.json")
		}
	}
	return s, nil
}

func fanout(id, watch, emit string) string {
	return fmt.Sprintf("  - {id: %s, type: fanout, watch: %q, emit: %q}\n", id, watch, emit)
}

var runtimeNames = []string{"floor", "myelin", "node-red", "langgraph"}

// enter finds or installs the contenders.
func (b *bench) enter(ctx context.Context, runtimes string, binaries []string) error {
	chosen, err := choose("-runtimes", runtimes, runtimeNames)
	if err != nil {
		return err
	}
	if len(binaries) == 0 {
		binaries = []string{"bin/myelin"}
	}
	for i, binary := range binaries {
		c, err := myelin(binary)
		if err != nil {
			return err
		}
		if len(binaries) > 1 {
			c.name = fmt.Sprintf("%d: %s", i+1, filepath.Base(binary))
		}
		b.builds = append(b.builds, c)
	}
	if !b.wants("latency") && !b.wants("throughput") {
		return nil
	}
	peers := map[string]func(context.Context) (contender, error){"node-red": nodeRed, "langgraph": langGraph}
	for _, name := range chosen {
		switch name {
		case "floor":
			b.all = append(b.all, contender{name: floorName, start: startFloor})
		case "myelin":
			b.all = append(b.all, b.builds...)
		default:
			peer, err := peers[name](ctx)
			if err != nil {
				return err
			}
			b.all = append(b.all, peer)
		}
	}
	return nil
}

const floorName = "Floor"

func startFloor(ctx context.Context, s site) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return launch(ctx, exec.Command(self, append([]string{"floor"}, s.paths()...)...), s.dir, "running")
}

func myelin(binary string) (contender, error) {
	binary, err := filepath.Abs(binary)
	if err == nil {
		_, err = os.Stat(binary)
	}
	if err != nil {
		return contender{}, fmt.Errorf("%w; run `make build`, or give -myelin a binary", err)
	}
	return contender{name: "Myelin", start: func(ctx context.Context, s site) (*process, error) {
		if err := os.WriteFile(filepath.Join(s.dir, "topology.yaml"), []byte(s.topology), 0o644); err != nil {
			return nil, err
		}
		cmd := exec.Command(binary, "run", "--listen", "127.0.0.1:0")
		cmd.Env = environmentWithout("MYELIN_", "RUN_MODE=")
		return launch(ctx, cmd, s.dir, "running")
	}}, nil
}

func environmentWithout(prefixes ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(v string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(v, p) })
	})
}
