package cmd

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/project"
)

func (c *cli) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show each node's state, queue and cost",
		Args:  cobra.NoArgs,
		RunE: c.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			s, err := p.Status(ctx)
			if err != nil {
				return err
			}
			return c.show(s, func() { c.sayStatus(s) })
		}),
	}
}

func (c *cli) sayStatus(s circuit.Status) {
	if s.Running {
		c.say("The circuit is running.\n")
	} else {
		c.say("The circuit is not running; start it with %s\n", c.typed("run"))
	}
	rows := []string{"NODE\tTYPE\tSTATE\tPENDING\tDONE\tFAILED\tCALLS\tTOKENS"}
	for _, n := range s.Nodes {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%d\t%d\t%d\t%d\t%d",
			n.ID, cmp.Or(n.Type, "(removed)"), n.State, n.Pending, n.Done, n.Failed, n.ModelCalls, n.Tokens))
	}
	c.table(rows)
	for _, n := range s.Nodes {
		if n.Blocked > 0 {
			c.say("\n%s waits: %s", n.ID, n.Reason)
		} else if n.State == circuit.Error {
			c.say("\n%s failed, and will try again: %s", n.ID, n.Reason)
		}
		if n.Failed > 0 {
			c.say("\n%s has set aside %s; see data/kernel/errors/%s/, then: %s", n.ID, count(n.Failed, "input"), n.ID, c.typed("retry", n.ID))
		}
	}
	if s.TopologyError != "" {
		c.say("\nThe saved topology has errors, so the one before it still runs:\n%s", s.TopologyError)
	}
	for _, mount := range s.Suspended {
		c.say("\nThe mount %s is suspended: %s", mount.Path, mount.Reason)
	}
	for _, file := range s.Unsettled {
		c.say("\n%s is not taken: %s", file.Path, file.Reason)
	}
	for _, file := range s.Unwritten {
		c.say("\n%s is not written: %s", file.Path, file.Reason)
	}
}
