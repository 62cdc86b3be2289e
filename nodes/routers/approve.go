package routers

import (
	"context"
	"fmt"
	"strings"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/topology"
)

type approve struct {
	Message *topology.Template `yaml:"message" default:"\"Let {{.path}} through?\"" help:"the question for the person; a template"`
	Denied  *topology.Emit     `yaml:"denied" help:"where a file goes that is denied; without it, nowhere"`
}

var approveType = nodes.Type[approve]{
	Name: "approve",
	Help: "Holds each file until a person answers with `myelin approve` or `myelin deny`.",
	New:  func(a approve, _ nodes.Env) (circuit.Node, error) { return a, nil },
}

func (a approve) Activate(ctx context.Context, in *circuit.Activation) ([]circuit.Update, error) {
	message, err := a.Message.Render(in.Scope())
	if err != nil {
		return nil, fmt.Errorf("message: %w", err)
	}
	switch approved, err := in.Approval(ctx, "", strings.TrimSpace(message)); {
	case err != nil:
		return nil, err
	case approved:
		return in.ToEveryEmit(in.Content()), nil
	case a.Denied != nil:
		return []circuit.Update{{To: a.Denied, Content: in.Content()}}, nil
	}
	return nil, nil
}

func (approve) Flow() topology.Flow { return topology.Flow{Forwards: true} }
