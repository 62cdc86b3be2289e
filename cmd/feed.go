package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/project"
	"github.com/myelin/myelin/topology"
)

func (c *cli) feedCommand() *cobra.Command {
	var fresh bool
	cmd := &cobra.Command{
		Use:   "feed NODE [GLOB]",
		Short: "Give a node the existing files that it watches",
		Args:  cobra.RangeArgs(1, 2),
		RunE: c.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			order := circuit.Order{Verb: circuit.Feed, Node: args[0], Fresh: fresh}
			if len(args) > 1 {
				if _, err := topology.ParsePattern(args[1]); err != nil {
					return exit{exitUsage, err}
				}
				order.Path = args[1]
			}
			t, err := p.Topology()
			if err != nil {
				return err
			}
			var ids []string
			for _, n := range t.Nodes {
				ids = append(ids, n.ID)
			}
			if err := knownNode(ids, order.Node); err != nil {
				return err
			}
			fed, err := c.order(ctx, p, order)
			if err != nil {
				return err
			}
			return c.show(map[string]int64{"fed": fed}, func() { c.say("Queued %s for %s.", count(fed, "file"), order.Node) })
		}),
	}
	cmd.Flags().BoolVar(&fresh, "fresh", false, "do the work anew, and reuse no result")
	return cmd
}
