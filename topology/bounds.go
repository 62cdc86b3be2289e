package topology

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// Bounds are all that the nodes of a [Piece] may do. Such nodes also name no file
// of the project and no variable, and `from` shows them only each other.
type Bounds struct {
	// Agent becomes each node's. With a dash it also begins each node's id, though
	// the piece itself goes on using the short ones.
	Agent string
	// Types are those allowed, and Refused the config keys that are not.
	Types, Refused []string
	// Reads and Writes are folders, each with its last slash.
	Reads, Writes []string
	// Model is the only one, and so also the default.
	Model string
	// Tool says why a tool may not be named, and Node what else is wrong with a
	// node. Both must be set.
	Tool func(name string) error
	Node func(*Node) error

	MostNodes, MostConcurrency int
	// Tick is the least time between a timer's ticks.
	Tick time.Duration
}

var errNamesFile = errors.New("a file of the project cannot be named here; write its content in place")

// enterBounds checks the piece as a whole, and reports whether its nodes are worth reading.
func (d *decoder) enterBounds(root *yaml.Node, nodes []*yaml.Node) bool {
	if most := d.bounds.MostNodes; len(nodes) > most {
		d.fail(nodes[most], "there are %d nodes; keep at most %d", len(nodes), most)
		return false
	}
	for _, n := range scalars(root) {
		if name := variable.FindString(n.Value); name != "" {
			d.fail(n, "%s is not filled in here; write the value itself", name)
		}
	}
	d.peers = map[string]string{}
	for _, n := range nodes {
		id := locate(resolve(n), "id").Value
		d.peers[id] = d.bounds.Agent + "-" + id
	}
	return true
}

func scalars(n *yaml.Node) (all []*yaml.Node) {
	if n = resolve(n); n.Kind == yaml.ScalarNode {
		return []*yaml.Node{n}
	}
	for _, inner := range n.Content {
		all = append(all, scalars(inner)...)
	}
	return all
}

func (b *Bounds) modelName(name string, known []string) (ModelName, error) {
	own := cmp.Or(b.Model, defaultModel)
	switch {
	case name != own && name != defaultModel:
		return "", fmt.Errorf("only the model %q may be used here; remove model", own)
	case !slices.Contains(known, own):
		return "", fmt.Errorf("the model %q is not under models in %s, so no node here can ask it", own, fileName)
	}
	return ModelName(own), nil
}

// bound checks a node, also one that has other errors, and binds it to its agent.
func (d *decoder) bound(src *yaml.Node, n *Node, sound bool) {
	b := d.bounds
	if n.Concurrency > b.MostConcurrency {
		d.fail(locate(src, "concurrency"), "concurrency must be at most %d here, not %d", b.MostConcurrency, n.Concurrency)
	}
	for _, key := range b.Refused {
		if at := locate(src, "config."+key); at != src && n.Spec != nil && hasKey(n.Spec.Config, key) {
			d.fail(at, "%s is not allowed here; remove it", key)
		}
	}
	writes := n.Emit
	if sound {
		if writes = n.Writes(); n.Spec.Ticks && n.Spec.Pace(n.Config).Ticks > float64(24*time.Hour/b.Tick) {
			d.fail(locate(src, "config"), "this timer is too fast; leave at least %g seconds between ticks", b.Tick.Seconds())
		}
		d.report(locate(src, "type"), b.Node(n))
	}
	for _, e := range writes {
		if e != nil && !e.shapes.under(b.Writes) {
			d.outside(src, "emit", e, b.Writes)
		}
	}
	for _, p := range n.Watch {
		if p != nil && !p.shapes.under(b.Reads) && (!sound || !n.Spec.Ticks) {
			d.outside(src, "watch", p, b.Reads)
		}
	}
	n.Agent = b.Agent
	for _, folder := range b.Reads {
		n.Within = append(n.Within, parseAll(d, src, []string{folder + "**"}, ParsePattern)...)
	}
}

func (ss shapes) under(folders []string) bool {
	return !slices.ContainsFunc(ss, func(s *shape) bool {
		return !slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(s.head, Fold(folder)) })
	})
}

func (d *decoder) outside(src *yaml.Node, key string, path fmt.Stringer, folders []string) {
	allowed := strings.Join(folders, " or ")
	if at := d.places[path]; slices.Contains(scalars(src), at) {
		d.fail(at, "%s %q is not allowed here; it must begin with %s", key, path, allowed)
	} else {
		d.fail(src, "this type's default %s %q is not allowed here; give the node its own in its place, under %s", key, path, allowed)
	}
}

// among returns s with `from` cut down to these nodes, under their short ids. Nil leaves it whole.
func (s *Scope) among(peers map[string]string) *Scope {
	if peers == nil {
		return s
	}
	narrow := *s
	narrow.From = func() (map[string]File, error) {
		all, err := callOr(s.From, nil)
		files := map[string]File{}
		for short, id := range peers {
			if f, ok := all[id]; ok {
				files[short] = f
			}
		}
		return files, err
	}
	return &narrow
}
