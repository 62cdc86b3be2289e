package main

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Topologies are edited as YAML nodes, because a Go map forgets the order of a
// schema's properties, and a model writes them in that order.

func newMapping() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode} }

func scalar(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

// keyAt returns the place of a key in a mapping's content, or -1.
func keyAt(mapping *yaml.Node, key string) int {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// get returns an empty mapping for a key that is not there.
func get(mapping *yaml.Node, key string) *yaml.Node {
	if at := keyAt(mapping, key); at >= 0 {
		return mapping.Content[at+1]
	}
	return newMapping()
}

func set(mapping *yaml.Node, key string, value *yaml.Node) {
	if at := keyAt(mapping, key); at >= 0 {
		mapping.Content[at+1] = value
	} else {
		mapping.Content = append(mapping.Content, scalar(key), value)
	}
}

// merge gives onto the keys of patch, and deletes those that are null there. The
// mapping under the key deeper is merged in the same way, and not replaced.
func merge(onto, patch *yaml.Node, deeper string) *yaml.Node {
	for pair := range slices.Chunk(patch.Content, 2) {
		switch key, value := pair[0].Value, pair[1]; {
		case value.ShortTag() == "!!null":
			if at := keyAt(onto, key); at >= 0 {
				onto.Content = slices.Delete(onto.Content, at, at+2)
			}
		case key == deeper && value.Kind == yaml.MappingNode:
			set(onto, key, merge(get(onto, key), value, ""))
		default:
			set(onto, key, value)
		}
	}
	return onto
}

// resolved returns a copy with no aliases or merge keys, so that an edit of one
// node leaves alone those that shared its text.
func resolved(n *yaml.Node) *yaml.Node {
	switch n.Kind {
	case yaml.AliasNode:
		return resolved(n.Alias)
	case yaml.DocumentNode:
		return resolved(n.Content[0])
	}
	c := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Value: n.Value}
	if strings.Contains(n.Value, "\n") {
		c.Style = yaml.DoubleQuotedStyle // the encoder does not always keep a block's blank space
	}
	for _, child := range n.Content {
		c.Content = append(c.Content, resolved(child))
	}
	if at := keyAt(c, "<<"); at >= 0 {
		sources := []*yaml.Node{c.Content[at+1]}
		if sources[0].Kind == yaml.SequenceNode {
			sources = sources[0].Content
		}
		var inherited []*yaml.Node
		for _, source := range sources {
			for pair := range slices.Chunk(source.Content, 2) {
				if key := pair[0].Value; keyAt(c, key) < 0 && keyAt(&yaml.Node{Kind: yaml.MappingNode, Content: inherited}, key) < 0 {
					inherited = append(inherited, pair...)
				}
			}
		}
		c.Content = slices.Replace(c.Content, at, at+2, inherited...)
	}
	return c
}
