package harness

import (
	"slices"

	"gopkg.in/yaml.v3"
)

type entry struct{ key, value *yaml.Node }

// entries returns a map's entries in order, and then those that << brings in.
func entries(n *yaml.Node) (all []entry) {
	var merged []*yaml.Node
	for pair := range slices.Chunk(n.Content, 2) {
		switch key, value := resolve(pair[0]), resolve(pair[1]); {
		case key.ShortTag() != "!!merge":
			all = append(all, entry{key, value})
		case value.Kind == yaml.SequenceNode:
			merged = value.Content
		default:
			merged = []*yaml.Node{value}
		}
	}
	for _, source := range merged {
		for _, e := range entries(resolve(source)) {
			if !slices.ContainsFunc(all, func(o entry) bool { return o.key.Value == e.key.Value }) {
				all = append(all, e)
			}
		}
	}
	return all
}

func resolve(n *yaml.Node) *yaml.Node {
	for n.Alias != nil {
		n = n.Alias
	}
	return n
}

// withoutAliases returns a copy of n that stands without the rest of its file.
func withoutAliases(n *yaml.Node) *yaml.Node {
	out := *resolve(n)
	out.Anchor, out.Content = "", slices.Clone(out.Content)
	for i, child := range out.Content {
		out.Content[i] = withoutAliases(child)
	}
	return &out
}
