package routers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/topology"
)

type retrieveConfig struct {
	Mount   topology.MountName `yaml:"mount" required:"true" help:"the mount to search"`
	Query   *topology.Template `yaml:"query" required:"true" help:"a template for what to look for"`
	Limit   int                `yaml:"limit" default:"5" min:"1" max:"50" help:"the most references to add"`
	Passage int                `yaml:"passage" default:"500" min:"50" max:"500" help:"the most characters in a passage"`
}

var retrieveType = nodes.Type[retrieveConfig]{
	Name: "retrieve",
	Help: "Forwards an object with references to a mount's nearest passages in its field evidence.",
	Wire: neverCached[retrieveConfig],
	New:  func(c retrieveConfig, env nodes.Env) (circuit.Node, error) { return retriever{c, env}, nil },
}

type retriever struct {
	retrieveConfig
	env nodes.Env
}

type passages struct {
	Results []struct {
		File       string
		Line, Page int
		EndLine    int `json:"end_line"`
	}
	Notes []string
}

func (r retriever) Activate(ctx context.Context, in *circuit.Activation) ([]circuit.Update, error) {
	doc, err := nodes.ObjectIn(in.Input)
	if err != nil {
		return nil, err
	}
	found, err := r.search(ctx, in)
	if err != nil {
		return nil, err
	}
	evidence := []topology.Reference{}
	for _, p := range found.Results {
		if p.Page > 0 {
			found.Notes = append(found.Notes, p.File+" was left out: a PDF has no lines to refer to; save it as text")
			continue
		}
		// The hash is of what the journal holds, which is what later nodes will read.
		f, err := in.Read(string(r.Mount) + "/" + p.File)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if ref := f.Cite(p.Line, p.EndLine); !slices.Contains(evidence, ref) { // a long line is several passages
			evidence = append(evidence, ref)
		}
	}
	slices.Sort(found.Notes)
	doc["evidence"], doc["unsearched"] = evidence, slices.Compact(found.Notes)
	return in.JSONToEveryEmit(doc)
}

func (r retriever) search(ctx context.Context, in *circuit.Activation) (passages, error) {
	found := passages{Notes: []string{}}
	query, err := r.Query.Render(in.Scope())
	if err != nil {
		return found, fmt.Errorf("query: %w", err)
	}
	args := map[string]any{"mount": r.Mount, "query": query, "limit": r.Limit, "passage": r.Passage}
	value, err := consult(ctx, r.env, in, nodes.Action{Command: "mounts.search", Kwargs: args})
	if err == nil {
		err = json.Unmarshal(value, &found)
	}
	return found, err
}
