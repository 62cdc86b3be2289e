package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/myelin/myelin/internal/base/wording"
	"github.com/myelin/myelin/internal/project"
)

func (c *cli) doctorCommand() *cobra.Command {
	var pull, models bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Say what is wrong with this set-up, and how to cure it",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var checks []project.Diagnosis
			if pull {
				bar := &progressBar{out: c.errOut, live: isTerminal(c.errOut)}
				checks = project.PullModels(cmd.Context(), c.dir, c.kinds, bar.show)
				bar.finish()
			}
			checks = append(checks, project.Diagnose(cmd.Context(), c.dir, c.kinds)...)
			if models {
				checks = append(checks, project.TryModels(cmd.Context(), c.dir, c.kinds, func(label string) {
					if isTerminal(c.errOut) {
						_, _ = fmt.Fprintf(c.errOut, "trying %s ...\n", wording.OneLine(label))
					}
				})...)
			}
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			failed := slices.ContainsFunc(checks, func(d project.Diagnosis) bool { return d.Status == project.Broken })
			if err := c.show(map[string]any{"ok": !failed, "checks": checks}, func() { c.sayChecks(checks) }); err != nil {
				return err
			}
			return outcome(failed, false)
		},
	}
	command.Flags().BoolVar(&pull, "pull", false, "first fetch the Ollama models that are missing")
	command.Flags().BoolVar(&models, "models", false, "also make one small tool round trip with each model, which spends tokens")
	return command
}

func (c *cli) sayChecks(checks []project.Diagnosis) {
	var rows []string
	for _, d := range checks {
		text := wording.OneLine(strings.TrimSuffix(d.Message+"; "+d.Cure, "; "))
		rows = append(rows, string(d.Status)+"\t"+d.Name+"\t"+text)
	}
	c.table(rows)
}
