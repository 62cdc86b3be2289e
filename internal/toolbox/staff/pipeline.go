package staff

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/durable"
	"github.com/myelin/myelin/topology"
)

const (
	pipelineFile     = "pipeline.yaml"
	maxPipelineBytes = 64 << 10
	// signature heads the file, so that a call and the record of it are one write.
	signature = "# Written by call "
)

type setArgs struct {
	Nodes []map[string]any `json:"nodes,omitempty" jsonschema:"each {id, type, watch, emit, config}; [] clears the pipeline"`
	YAML  string           `json:"yaml,omitempty" jsonschema:"or the same as YAML, under nodes:"`
}

type adjustArgs struct {
	Set    []map[string]any `json:"set,omitempty" jsonschema:"whole nodes to add, or to replace by id"`
	Remove []string         `json:"remove,omitempty" jsonschema:"ids"`
}

type pipelineResult struct {
	Nodes []string `json:"nodes"`
}

func (m manager) pipelineTools() []tool.Tool {
	rules := fmt.Sprintf("Nodes may watch work/%[1]s/**, mail/%[1]s/** and replies/%[1]s/**, emit under work/%[1]s/ or mail/%[1]s/, "+
		"and have types such as schedule, prompt, switch, template and call.", cmp.Or(m.ID, "ID"))
	return []tool.Tool{
		writing(m, "pipeline.set", "Replace your pipeline. "+rules, m.setPipeline),
		writing(m, "pipeline.adjust", "Change some nodes of your pipeline. "+rules, m.adjustPipeline),
	}
}

func (m manager) setPipeline(c tool.Call, args setArgs) (pipelineResult, error) {
	if asYAML := strings.TrimSpace(args.YAML) != ""; asYAML && len(args.Nodes) > 0 || !asYAML && args.Nodes == nil {
		return pipelineResult{}, tool.Failf("give either nodes or yaml; nodes: [] clears the pipeline")
	}
	p, err := parsePipeline([]byte(args.YAML))
	if err != nil {
		return pipelineResult{}, err
	}
	if err := p.put(args.Nodes); err != nil {
		return pipelineResult{}, err
	}
	return m.savePipeline(c.Key, p)
}

func (m manager) adjustPipeline(c tool.Call, args adjustArgs) (pipelineResult, error) {
	if len(args.Set)+len(args.Remove) == 0 {
		return pipelineResult{}, tool.Failf("give set, remove or both")
	}
	source, err := os.ReadFile(m.Path(pipelineFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return pipelineResult{}, err
	}
	p, err := parsePipeline(source)
	if err != nil {
		return pipelineResult{}, err
	}
	if p.key != "" && p.key == c.Key {
		return pipelineResult{p.ids()}, nil
	}
	for _, id := range args.Remove {
		i := slices.Index(p.ids(), id)
		if i < 0 {
			return pipelineResult{}, tool.Failf("your pipeline has no node %q to remove; it has %q", id, p.ids())
		}
		p.nodes.Content = slices.Delete(p.nodes.Content, i, i+1)
	}
	if err := p.put(args.Set); err != nil {
		return pipelineResult{}, err
	}
	return m.savePipeline(c.Key, p)
}

func (m manager) savePipeline(key string, p pipeline) (pipelineResult, error) {
	source := bytes.NewBufferString(signature + key + "\n")
	encoder := yaml.NewEncoder(source)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(p.doc), encoder.Close()); err != nil {
		return pipelineResult{}, tool.Failf("the pipeline cannot be written as YAML: %v", err)
	}
	if source.Len() > maxPipelineBytes {
		return pipelineResult{}, errTooLong
	}
	if m.CheckPipeline == nil {
		return pipelineResult{}, tool.Failf("pipelines cannot be checked here, so none can be set")
	}
	if err := m.CheckPipeline(m.ID, source.Bytes()); err != nil {
		return pipelineResult{}, tool.Failf("nothing was changed: %v", err)
	}
	return pipelineResult{p.ids()}, durable.WriteFile(m.Path(pipelineFile), source.Bytes())
}

var errTooLong = tool.Failf("a pipeline may have %d KB at most; shorten it", maxPipelineBytes>>10)

// A pipeline is kept as YAML's own tree, so that a person's comments outlive an edit.
type pipeline struct {
	doc, nodes *yaml.Node
	// key is that of the call that wrote it.
	key string
}

func parsePipeline(source []byte) (p pipeline, err error) {
	if len(source) > maxPipelineBytes {
		return p, errTooLong
	}
	text := topology.File{Content: source}.Text()
	if rest, signed := strings.CutPrefix(text, signature); signed {
		p.key, text, _ = strings.Cut(rest, "\n")
	}
	p.doc = new(yaml.Node)
	if err := yaml.Unmarshal([]byte(text), p.doc); err != nil {
		return p, tool.Failf("%s: %v; give the whole of it anew with pipeline.set", pipelineFile, err)
	}
	if len(p.doc.Content) == 0 {
		p.doc = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.SequenceNode}}}
	}
	if top := p.doc.Content[0]; top.Kind == yaml.SequenceNode {
		p.doc.Content[0] = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "nodes"}, top}}
	}
	if p.nodes = field(p.doc.Content[0], "nodes"); p.nodes.Tag == "!!null" {
		*p.nodes = yaml.Node{Kind: yaml.SequenceNode}
	}
	if p.nodes.Kind != yaml.SequenceNode {
		return p, tool.Failf("%s must be a list under `nodes:`; give the whole of it anew with pipeline.set", pipelineFile)
	}
	p.nodes.Style = 0
	return p, nil
}

func (p pipeline) ids() []string {
	ids := []string{}
	for _, n := range p.nodes.Content {
		ids = append(ids, field(n, "id").Value)
	}
	return ids
}

// put adds each node, in the place of the one with its id if there is one.
func (p pipeline) put(nodes []map[string]any) error {
	var seen []string
	for _, fields := range nodes {
		id, _ := fields["id"].(string)
		if id == "" || slices.Contains(seen, id) {
			return tool.Failf("give each node an id of its own; %q is not one", id)
		}
		seen = append(seen, id)
		n, err := nodeOf(fields)
		if err != nil {
			return tool.Failf("node %s: %v", id, err)
		}
		if i := slices.Index(p.ids(), id); i >= 0 {
			n.HeadComment, p.nodes.Content[i] = p.nodes.Content[i].HeadComment, n
		} else {
			p.nodes.Content = append(p.nodes.Content, n)
		}
	}
	return nil
}

// nodeOf goes by way of JSON, which writes a whole number as one.
func nodeOf(fields map[string]any) (*yaml.Node, error) {
	text, err := json.Marshal(fields)
	var doc yaml.Node
	if err = errors.Join(err, yaml.Unmarshal(text, &doc)); err != nil {
		return nil, err
	}
	n := plain(doc.Content[0])
	pairs := slices.Collect(slices.Chunk(n.Content, 2))
	place := func(pair []*yaml.Node) int {
		return -slices.Index([]string{"emit", "watch", "type", "id"}, pair[0].Value)
	}
	slices.SortStableFunc(pairs, func(a, b []*yaml.Node) int { return place(a) - place(b) })
	n.Content = slices.Concat(pairs...)
	return n, nil
}

func plain(n *yaml.Node) *yaml.Node {
	n.Style = 0
	for _, child := range n.Content {
		plain(child)
	}
	return n
}

// field returns an empty node if there is no such key.
func field(n *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(n.Content, 2) {
		if n.Kind == yaml.MappingNode && pair[0].Value == key {
			return pair[1]
		}
	}
	return new(yaml.Node)
}
