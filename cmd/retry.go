package cmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/project"
	"github.com/myelin/myelin/topology"
)

func (c *cli) retryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "retry [NODE]",
		Short: "Queue the inputs that were set aside again",
		Args:  cobra.MaximumNArgs(1),
		RunE: c.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			order := circuit.Order{Verb: circuit.Retry, Node: strings.Join(args, "")}
			s, err := p.Status(ctx)
			if err != nil {
				return err
			}
			var ids []string
			for _, n := range s.Nodes {
				ids = append(ids, n.ID)
			}
			if err := knownNode(ids, order.Node); err != nil {
				return err
			}
			failed, err := c.order(ctx, p, order)
			if err != nil {
				return err
			}
			return c.show(map[string]int64{"retried": failed}, func() { c.say("Queued %s again.", count(failed, "input")) })
		}),
	}
}

func (c *cli) order(ctx context.Context, p *project.Project, order circuit.Order) (int64, error) {
	return p.Order(ctx, order, c.logger(c.errOut, zerolog.WarnLevel))
}

// knownNode reports an error for an id, other than "", that no node has.
func knownNode(ids []string, id string) error {
	if id == "" || slices.Contains(ids, id) {
		return nil
	}
	if near := topology.Nearest(id, ids); near != "" {
		return fmt.Errorf("there is no node %q; did you mean %q?", id, near)
	}
	return fmt.Errorf("there is no node %q; the nodes are %s", id, strings.Join(ids, ", "))
}
