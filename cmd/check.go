package cmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/myelin/myelin/internal/author/lint"
	"github.com/myelin/myelin/internal/project"
	"github.com/myelin/myelin/topology"
)

type checkReport struct {
	OK       bool              `json:"ok"`
	Findings topology.Findings `json:"findings"`
	// Cost is left out if there is an error.
	Cost *lint.Cost `json:"timer_calls_per_day,omitempty"`
}

func (c *cli) checkCommand() *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Find every mistake in the project, without running it",
		Args:  cobra.NoArgs,
		RunE: c.inProject(func(_ context.Context, p *project.Project, _ []string) error {
			t, findings := p.Check()
			report := checkReport{OK: t != nil && (!strict || len(findings) == 0), Findings: append(topology.Findings{}, findings...)}
			if t != nil {
				report.Cost = new(lint.TimerCost(t))
			}
			if err := c.show(report, func() { c.sayChecked(t, report) }); err != nil || report.OK {
				return err
			}
			return exit{code: exitFailure}
		}),
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	return cmd
}

func (c *cli) sayChecked(t *topology.Topology, report checkReport) {
	for _, f := range report.Findings {
		c.say("%s", f)
	}
	if report.OK {
		c.say("ok: %s, %s", count(len(t.Nodes), "node"), count(len(t.Edges()), "edge"))
	}
	if report.Cost != nil {
		c.sayCost(*report.Cost)
	}
}

func (c *cli) sayCost(cost lint.Cost) {
	var shares []string
	for _, n := range cost.Nodes {
		if n.Most == nil {
			shares = append(shares, n.Node+" unbounded")
		} else {
			shares = append(shares, fmt.Sprintf("%s %d", n.Node, *n.Most))
		}
	}
	if most := 12; len(shares) > most {
		shares = append(shares[:most], fmt.Sprintf("and %d more", len(shares)-most))
	}
	switch {
	case len(shares) == 0:
		c.say("The timers alone cause no model calls.")
	case cost.Most == nil:
		c.say("The model calls that the timers alone can cause are unbounded, since %s (%s).", cost.Unbounded, strings.Join(shares, ", "))
	default:
		c.say("The timers alone can cause at most %s a day (%s),\nif %s.", count(*cost.Most, "model call"), strings.Join(shares, ", "), cost.Assumes)
	}
}
