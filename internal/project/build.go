package project

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/apps"
	"github.com/myelin/myelin/bridge"
	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/gateway"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/nodes/model"
	"github.com/myelin/myelin/topology"
)

// Options say how a project is run.
type Options struct {
	Mode Mode
	// UntilIdle prepares for [Session.Finish].
	UntilIdle bool
	Log       zerolog.Logger

	// Clock, Models, Tools and Programs stand in for the real ones if they are set.
	Clock    circuit.Clock
	Models   model.Set
	Tools    tool.Set
	Programs func(ctx context.Context, node string, args []string, stdin []byte) (stdout []byte, err error)
}

func (p *Project) newHost(t *topology.Topology, spool *bridge.Spool, o Options) (host *apps.Host, poll time.Duration, err error) {
	frame, err := p.interval("APP_FRAME_INTERVAL", time.Second)
	if err != nil {
		return nil, 0, err
	}
	if poll, err = p.interval("HEARTBEAT_INTERVAL", 500*time.Millisecond); err != nil {
		return nil, 0, err
	}
	host = apps.NewHost(apps.Options{Dir: p.AppsDir(), Spool: spool, Clock: o.Clock, Log: o.Log, Frame: frame, Poll: poll})
	for _, app := range t.Apps {
		i := slices.IndexFunc(p.kinds.Apps, func(k apps.Kind) bool { return k.Spec().Name == app.Name })
		if err := host.Add(p.kinds.Apps[i], app.Config); err != nil {
			return nil, 0, err
		}
	}
	return host, poll, nil
}

func modelConfigs(t *topology.Topology) map[string]gateway.Config {
	configs := map[string]gateway.Config{}
	for name, m := range t.Models {
		configs[name] = gateway.Config(m)
	}
	return configs
}

func (p *Project) newNodes(t *topology.Topology, o Options) (built map[string]circuit.Node, err error) {
	env := nodes.Env{
		Clock: o.Clock, Models: o.Models, Tools: o.Tools, Programs: o.Programs, Log: o.Log,
		Dir: p.Dir, Environ: p.environ(), Limits: t.Limits,
	}
	if env.Models == nil {
		if env.Models, err = gateway.New(modelConfigs(t), p.Env); err != nil {
			return nil, err
		}
	}
	return p.kinds.Nodes.Build(t, env)
}

// openCircuit opens the journal and the folder. The caller holds the core lock.
func (p *Project) openCircuit(t *topology.Topology, built map[string]circuit.Node, o Options) (*circuit.Circuit, error) {
	if err := os.MkdirAll(filepath.Join(p.KernelDir(), "inbox"), 0o777); err != nil {
		return nil, err
	}
	return circuit.Open(circuit.Options{
		Dir: p.KernelDir(), StateDir: p.stateDir(), ProjectDir: p.Dir,
		Topology: t, Nodes: built, Clock: o.Clock, Log: o.Log, Label: bridge.Label, Once: o.UntilIdle,
	})
}
