package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/myelin/myelin/internal/project"
	"github.com/myelin/myelin/topology"
)

func (c *cli) checkCommand() *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Find every mistake in topology.yaml, without running it",
		Args:  cobra.NoArgs,
		RunE: c.inProject(func(_ context.Context, p *project.Project, _ []string) error {
			t, findings := p.Load()
			report := struct {
				OK       bool              `json:"ok"`
				Findings topology.Findings `json:"findings"`
			}{t != nil && (!strict || len(findings) == 0), append(topology.Findings{}, findings...)}
			if err := c.show(report, func() {
				for _, f := range findings {
					c.say("%s", f)
				}
				if report.OK {
					c.say("ok: %s, %s", count(len(t.Nodes), "node"), count(len(t.Edges()), "edge"))
				}
			}); err != nil || report.OK {
				return err
			}
			return exit{code: exitFailure}
		}),
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	return cmd
}
