// Package lint finds what is allowed in a topology and probably not meant, and
// bounds what its timers can cost. It reads no file, and knows a node type only
// by its spec.
package lint

import (
	"slices"

	"github.com/myelin/myelin/topology"
)

// Warnings returns every doubt about t, which may be a draft.
func Warnings(t *topology.Topology) topology.Findings {
	g := newGraph(t)
	return slices.Concat(unfedWatches(t), g.endlessCycles(), sharedPaths(t), doubleAnswers(t)).Sorted()
}

func sharedPaths(t *topology.Topology) (found topology.Findings) {
	writers := map[string]*topology.Node{}
	for _, n := range t.Nodes {
		for _, e := range n.Writes() {
			path := topology.Fold(e.String())
			switch first := writers[path]; {
			case !e.Fixed() || first == n:
			case first == nil:
				writers[path] = n
			case !first.Spec.Ticks || !n.Spec.Ticks: // two timers are an error already
				found = append(found, n.Warning(e, "%q also writes %s, so each replaces what the other wrote; give one of them another path", first.ID, e))
			}
		}
	}
	return found
}

// doubleAnswers trusts an author who has given either node a `when`.
func doubleAnswers(t *topology.Topology) (found topology.Findings) {
	answering := slices.DeleteFunc(slices.Clone(t.Nodes), func(n *topology.Node) bool { return !n.Spec.Answers || n.When != nil })
	for _, slow := range answering {
		for _, quick := range answering {
			if !slow.Spec.UsesModel() || quick.Spec.UsesModel() {
				continue
			}
			if i := slices.IndexFunc(slow.Watch, func(p *topology.Pattern) bool { return slices.ContainsFunc(quick.Watch, p.Overlaps) }); i >= 0 {
				found = append(found, slow.Warning(slow.Watch[i],
					`%q and %q both take %s, so an event can be answered twice; give %[1]q otherwise: "attention/event_*.json", and let %[2]q watch that instead`,
					quick.ID, slow.ID, slow.Watch[i]))
			}
		}
	}
	return found
}
