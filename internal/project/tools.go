package project

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/agent"
	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/internal/llm/budgeted"
	"github.com/myelin/myelin/internal/tools/memory"
	"github.com/myelin/myelin/internal/tools/toolbox"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/nodes/model"
)

// env is what the nodes of an assembly are given.
func (s *Session) env(a *assembly) nodes.Env {
	p, o := s.project, s.opts
	env := nodes.Env{
		Clock: o.Clock, Models: a.models, Tools: o.Tools, Box: &s.box, Programs: o.Programs, Log: o.Log,
		Dir: p.Dir, Agents: p.AgentsDir(), Environ: p.environ(a.Topology), Limits: a.Limits, Draft: s.draft,
		Marks: s.ledger(a.Topology),
	}
	for _, app := range a.Apps {
		if config, ok := app.Config.(interface{ Owners() []string }); ok {
			for _, id := range config.Owners() {
				env.Owners = append(env.Owners, app.Name+":"+id)
			}
		}
	}
	if env.Tools == nil {
		env.Tools = s.appTools(a)
	}
	return env
}

func (s *Session) fillToolbox(a *assembly) {
	p, env := s.project, s.env(a)
	o := toolbox.Options{
		Project: p.Dir, Agents: p.AgentsDir(), Circuit: filepath.Join(p.AppsDir(), "tools"),
		Apps: env.Tools, Servers: a.MCPServers, Web: a.Web, Mounts: a.Mounts, StandIn: s.opts.StandIn,
		Env: p.Env, Environ: env.Environ, Now: env.Clock.Now, CheckPipeline: p.CheckPipeline, Log: env.Log,
		Marks: s.ledger(a.Topology),
	}
	if m, ok := a.models[model.Embedding].(embedding); ok {
		o.Embedder = embedder{m, env.Clock}
	}
	s.box.Configure(o)
}

// Brief returns what a turn of an agent would begin with. It starts the agent's
// MCP servers for as long as it takes to ask them.
func (p *Project) Brief(ctx context.Context, id string) (agent.Brief, error) {
	folder, err := agentdir.Load(p.AgentsDir(), id, nil)
	if err != nil {
		return agent.Brief{}, err
	}
	t, err := p.Topology()
	if err != nil {
		return agent.Brief{}, err
	}
	s := &Session{project: p, opts: Options{Clock: circuit.SystemClock{}, Log: zerolog.Nop()}}
	if s.spool, err = p.spool(); err != nil {
		return agent.Brief{}, err
	}
	a, err := s.assemble(t, nil)
	if err != nil {
		return agent.Brief{}, err
	}
	s.fillToolbox(a)
	defer s.box.Close()
	tools, err := s.box.Tools(ctx, id, "*")
	return agent.NewBrief(s.env(a), folder, tools), err
}

type embedding interface {
	model.Embedder
	model.Identifier
}

// An embedder is a model as the memory sees it.
type embedder struct {
	model embedding
	clock circuit.Clock
}

func (e embedder) Identity(ctx context.Context) (string, error) {
	identity, err := e.model.Identity(ctx)
	return identity, asToolError(err)
}

// Embed is paid for by the activation whose search needs the vectors.
func (e embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	in := circuit.ActivationOf(ctx)
	if in == nil {
		return nil, errors.New("the search serves no node, so no budget can pay for it; pass on the context that Activate was given")
	}
	call := budgeted.Call{Env: nodes.Env{Clock: e.clock}, In: in, Model: model.Embedding}
	vectors, err := call.Embed(ctx, e.model, texts)
	if errors.As(err, new(budgeted.OverBudget)) {
		return nil, memory.TooMany{Cause: err}
	}
	return vectors, asToolError(err)
}

func asToolError(err error) error {
	if down, ok := errors.AsType[*model.Unavailable](err); ok {
		return &tool.Pending{Reason: down.Reason, Down: true, RetryIn: down.RetryIn}
	}
	if refused, ok := errors.AsType[*model.Refused](err); ok {
		return &tool.Failure{Message: refused.Reason}
	}
	return err
}
