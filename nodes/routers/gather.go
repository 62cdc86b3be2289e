package routers

import (
	"context"
	"time"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/topology"
)

type gatherConfig struct {
	Every time.Duration `yaml:"every" min:"0s" help:"gather by time instead: all that comes within this long of a first file"`
}

var gatherType = nodes.Type[gatherConfig]{
	Name: "gather",
	Help: "Writes {items, missing} once for each root, when nothing more can arrive from it.",
	Wire: func(c *gatherConfig, n *topology.Node) error {
		if n.Gathering = topology.ByRoot; c.Every > 0 {
			n.Gathering = topology.ByBatch
		}
		return nil
	},
	Pace: func(c gatherConfig) (pace topology.Pace) {
		if c.Every > 0 {
			pace.Acts = func(inputs float64) float64 { return min(inputs, float64(24*time.Hour)/float64(c.Every)) }
		}
		return pace
	},
	New: func(c gatherConfig, env nodes.Env) (circuit.Node, error) { return gather{c.Every, env.Clock}, nil },
}

type gather struct {
	every time.Duration
	clock circuit.Clock
}

// gathered has no null in place of a list, so that a template can range over both.
type gathered struct {
	Items   []item            `json:"items"`
	Missing []circuit.Missing `json:"missing"`
}

func (g gather) Activate(_ context.Context, in *circuit.Activation) ([]circuit.Update, error) {
	if due := in.Made.Add(g.every); g.every > 0 && due.After(g.clock.Now()) {
		return nil, waitForClock("the batch closes", due)
	}
	files, missing, err := in.Gather()
	if err != nil || g.every > 0 && len(files) == 0 {
		return nil, err
	}
	return in.JSONToEveryEmit(gathered{itemsOf(files), append([]circuit.Missing{}, missing...)})
}
