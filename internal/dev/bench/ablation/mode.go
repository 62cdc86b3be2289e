package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/myelin/myelin/internal/project"
)

// A mode is the starter with some of its mechanisms taken out.
type mode struct {
	name, title string
	topology    []byte
}

// A patch is a mode's file: how it differs from its base, or else from the starter.
type patch struct {
	Title, Base string
	Remove      []string
	Nodes       []yaml.Node
}

func loadModes(scenarios, starter fs.FS, modelsFile string) (modes []mode, err error) {
	whole, err := readMapping(fs.ReadFile(starter, project.TopologyFile))
	if err != nil {
		return nil, fmt.Errorf("the starter's %s: %w", project.TopologyFile, err)
	}
	if modelsFile != "" {
		models, err := readMapping(os.ReadFile(modelsFile))
		if err != nil {
			return nil, fmt.Errorf("-models %s: %w", modelsFile, err)
		}
		set(whole, "models", models)
	}
	if err := pin(whole); err != nil {
		return nil, err
	}
	files, _ := fs.Glob(scenarios, "modes/*.yaml") // the pattern is well formed
	for _, file := range files {
		m, t := mode{name: strings.TrimSuffix(path.Base(file), ".yaml")}, resolved(whole)
		if m.title, err = applyMode(t, scenarios, m.name, nil); err != nil {
			return nil, err
		}
		if m.topology, err = yaml.Marshal(t); err != nil {
			return nil, err
		}
		modes = append(modes, m)
	}
	return modes, nil
}

func readMapping(content []byte, err error) (*yaml.Node, error) {
	if err != nil {
		return nil, err
	}
	// Decoding to values finds a repeated key, and an alias that holds itself.
	if err := yaml.Unmarshal(content, new(map[string]any)); err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil || document.IsZero() {
		return newMapping(), err
	}
	return resolved(&document), nil
}

// pin makes a run repeatable, and keeps the user's own evidence out of it.
func pin(t *yaml.Node) error {
	model := get(get(t, "models"), "default")
	if model.Kind != yaml.MappingNode || len(model.Content) == 0 {
		return fmt.Errorf("the models have no default; give -models what goes under the models key, such as %s", "`default: {provider: ollama, model: NAME}`")
	}
	options := get(model, "options")
	set(options, "temperature", scalar("0"))
	if get(model, "provider").Value != "anthropic" { // its protocol has no seed
		set(options, "seed", scalar("1"))
	}
	set(model, "options", options)
	if mount := get(get(t, "mounts"), evidenceDir); mount.Kind == yaml.MappingNode {
		set(mount, "path", scalar(evidenceDir))
	} else {
		mount.Value = evidenceDir
	}
	return nil
}

// applyMode edits a topology by a mode's bases, and then by the mode. above holds the modes that rest on it.
func applyMode(t *yaml.Node, scenarios fs.FS, name string, above []string) (title string, err error) {
	file := "modes/" + name + ".yaml"
	if slices.Contains(above, name) {
		return "", fmt.Errorf("%s is its own base; take base out of one of %s", file, strings.Join(above, ", "))
	}
	var p patch
	content, err := fs.ReadFile(scenarios, file)
	if err == nil {
		err = decode(content, &p)
	}
	if err == nil && p.Base != "" {
		_, err = applyMode(t, scenarios, p.Base, append(above, name))
	}
	if err == nil {
		err = p.apply(get(t, "nodes"))
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	return p.Title, nil
}

func (p patch) apply(nodes *yaml.Node) error {
	find := func(id string) int {
		return slices.IndexFunc(nodes.Content, func(n *yaml.Node) bool { return get(n, "id").Value == id })
	}
	for _, id := range p.Remove {
		at := find(id)
		if at < 0 {
			return fmt.Errorf("its base has no node %q; take it out of remove", id)
		}
		nodes.Content = slices.Delete(nodes.Content, at, at+1)
	}
	for _, written := range p.Nodes {
		node := resolved(&written)
		id := get(node, "id").Value
		if id == "" {
			return fmt.Errorf("the node at line %d has no id; give it one", written.Line)
		}
		if at := find(id); at >= 0 {
			merge(nodes.Content[at], node, "config")
		} else {
			nodes.Content = append(nodes.Content, merge(newMapping(), node, "config"))
		}
	}
	return nil
}
