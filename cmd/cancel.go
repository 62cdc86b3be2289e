package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/project"
)

func (c *cli) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel PATH",
		Short: "Stop all the work that has the same root as a file",
		Args:  cobra.ExactArgs(1),
		RunE: c.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			path, err := p.Path(args[0])
			if err != nil {
				return err
			}
			n, err := c.operate(ctx, p, circuit.Operation{Kind: circuit.Cancel, Path: path})
			if err != nil {
				return err
			}
			// Only now is an event that was sent to a stopped circuit in the journal.
			r, err := p.Reader()
			if err != nil {
				return err
			}
			defer r.Close()
			if _, err := r.Unfinished(path); err != nil {
				return err
			}
			return c.show(map[string]int64{"cancelled": n}, func() { c.say("Cancelled %s.", count(n, "input")) })
		}),
	}
}
