package circuit

import (
	"slices"
	"strings"
	"time"

	"github.com/myelin/myelin/circuit/internal/journal"
	"github.com/myelin/myelin/topology"
)

// The folders that only the kernel writes, and the name under which it does.
const (
	errorsFolder  = "errors/"
	noticesFolder = "notices/"
	kernelName    = "kernel"
)

// A member is a node of the topology together with its implementation.
type member struct {
	*topology.Node
	impl   Node
	writes []*topology.Emit
	// mayLoop is false for a node that cannot be in its own ancestry, which
	// spares it the look-up.
	mayLoop bool
}

func (m *member) mayWrite(path string) bool {
	return slices.ContainsFunc(m.writes, func(e *topology.Emit) bool { return e.Match(path) })
}

// quietFor returns how long a version must rest, and whether a newer one takes its place.
func (m *member) quietFor(v journal.Version) (quiet time.Duration, applies bool) {
	if m.Quiet != nil {
		return *m.Quiet, true
	}
	return 0, v.IsTick() || m.Spec.Ticks
}

// A wiring says who gets which file. It never changes.
type wiring struct {
	*topology.Topology
	members []*member
	// byPrefix finds the few nodes that a path can concern, by the literal
	// beginnings of their watches. lengths holds the lengths of its keys.
	byPrefix map[string][]int
	lengths  []int
}

func wire(t *topology.Topology, impls map[string]Node) *wiring {
	w := &wiring{Topology: t, byPrefix: map[string][]int{}}
	loops := mayLoop(t)
	for i, n := range t.Nodes {
		w.members = append(w.members, &member{Node: n, impl: impls[n.ID], writes: n.Writes(), mayLoop: loops[n.ID]})
		for _, p := range n.Watch {
			w.byPrefix[p.Prefix()] = append(w.byPrefix[p.Prefix()], i)
			w.lengths = append(w.lengths, len(p.Prefix()))
		}
	}
	slices.Sort(w.lengths)
	w.lengths = slices.Compact(w.lengths)
	return w
}

// A watcher is a node that watches a path, and the pattern by which it does.
type watcher struct {
	*member
	pattern *topology.Pattern
}

// watchers returns the nodes that watch path, in the topology's order.
func (w *wiring) watchers(path string) []watcher {
	fold := topology.Fold(path)
	var candidates []int
	for _, n := range w.lengths {
		if n <= len(fold) {
			candidates = append(candidates, w.byPrefix[fold[:n]]...)
		}
	}
	slices.Sort(candidates)
	var found []watcher
	for _, i := range slices.Compact(candidates) {
		if p, ok := w.members[i].Match(path); ok {
			found = append(found, watcher{w.members[i], p})
		}
	}
	return found
}

// concerns reports whether any node watches or writes path, or the kernel may.
func (w *wiring) concerns(path string) bool {
	return isReport(path) || len(w.watchers(path)) > 0 ||
		slices.ContainsFunc(w.members, func(m *member) bool { return m.mayWrite(path) })
}

// successors returns, for each node, the others that its files can wake. Any node
// may fail, so each leads to whoever can see the kernel's reports.
func successors(t *topology.Topology) map[string][]string {
	next := map[string][]string{}
	link := func(from, to string) {
		if from != to {
			next[from] = append(next[from], to)
		}
	}
	for _, e := range t.Edges() {
		link(e.From, e.To)
	}
	for _, to := range t.Nodes {
		if slices.ContainsFunc(to.Watch, seesReports) {
			for _, from := range t.Nodes {
				link(from.ID, to.ID)
			}
		}
	}
	return next
}

func seesReports(p *topology.Pattern) bool {
	return isReport(p.Prefix()) || strings.HasPrefix(errorsFolder, p.Prefix()) || strings.HasPrefix(noticesFolder, p.Prefix())
}

func isReport(path string) bool {
	return strings.HasPrefix(path, errorsFolder) || strings.HasPrefix(path, noticesFolder)
}

// mayLoop returns the nodes that lie on a cycle, or after one: those that are
// left when the ones that nothing leads to are taken away, again and again.
func mayLoop(t *topology.Topology) map[string]bool {
	next, incoming := successors(t), map[string]int{}
	for _, tos := range next {
		for _, to := range tos {
			incoming[to]++
		}
	}
	var free []string
	for _, n := range t.Nodes {
		if incoming[n.ID] == 0 {
			free = append(free, n.ID)
		}
	}
	for ; len(free) > 0; free = free[1:] {
		for _, to := range next[free[0]] {
			if incoming[to]--; incoming[to] == 0 {
				free = append(free, to)
			}
		}
	}
	left := map[string]bool{}
	for id, n := range incoming {
		left[id] = n > 0
	}
	return left
}
