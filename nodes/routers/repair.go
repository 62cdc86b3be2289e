package routers

import (
	"context"
	"time"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/base/retry"
	"github.com/myelin/myelin/nodes"
)

type repairConfig struct {
	After time.Duration `yaml:"after" default:"1m" min:"0s" help:"the pause before an input is first sent again; it doubles each time"`
	Times int           `yaml:"times" default:"3" min:"1" help:"how often one input is sent again"`
}

var repairType = nodes.Type[repairConfig]{
	Name:       "repair",
	Help:       "Sends set-aside inputs round again later, a bounded number of times. It never repeats an unknown outcome.",
	Watch:      []string{"errors/**"},
	Background: true,
	Silent:     true,
	New:        func(c repairConfig, env nodes.Env) (circuit.Node, error) { return repair{c, env.Clock}, nil },
}

type repair struct {
	repairConfig
	clock circuit.Clock
}

func (r repair) Activate(_ context.Context, in *circuit.Activation) ([]circuit.Update, error) {
	failures, err := in.Failures()
	if err != nil || failures == 0 || failures > r.Times {
		return nil, err
	}
	const longest = 365 * 24 * time.Hour // keeps the doubling from overflowing
	pause := retry.Backoff{First: r.After, Longest: longest}.After(failures)
	if due := in.Made.Add(pause); due.After(r.clock.Now()) {
		return nil, waitForClock("the next input is sent again", due)
	}
	return []circuit.Update{in.Resend()}, nil
}
