package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/project"
)

func (c *cli) moveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "move OLD NODE",
		Short: "Give a renamed node the work that its old id has left",
		Args:  cobra.ExactArgs(2),
		RunE: c.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			ids, err := nodesWithWork(ctx, p)
			if err != nil {
				return err
			}
			if err := knownNode(ids, args[1]); err != nil {
				return err
			}
			n, err := c.operate(ctx, p, circuit.Operation{Kind: circuit.Move, Node: args[0], To: args[1]})
			if err != nil {
				return err
			}
			if n == 0 && !c.json {
				c.say("%s had left no work; %s names the ids that have.", args[0], c.typed("status"))
				return nil
			}
			return c.show(map[string]int64{"moved": n}, func() { c.say("Moved %s from %s to %s.", count(n, "input"), args[0], args[1]) })
		}),
	}
}
