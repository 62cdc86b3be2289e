package cmd

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/myelin/myelin/data"
	"github.com/myelin/myelin/internal/project"
)

func (c *cli) initCommand() *cobra.Command {
	var starter string
	starters := project.Starters()
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Make a project from a starter; nothing is overwritten",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains(starters, starter) {
				return usage("unknown starter %q; use one of %s", starter, strings.Join(starters, ", "))
			}
			if len(args) > 0 && filepath.IsAbs(args[0]) {
				c.dir = args[0]
			} else if len(args) > 0 {
				c.dir = filepath.Join(c.dir, args[0])
			}
			made, err := project.Create(cmd.Context(), c.dir, starter, c.kinds)
			if err != nil {
				return err
			}
			return c.show(made, func() { c.sayCreated(made) })
		},
	}
	cmd.Flags().StringVar(&starter, "starter", data.Default, "one of "+strings.Join(starters, ", "))
	return cmd
}

func (c *cli) sayCreated(made project.Created) {
	c.say("Made a project from the %s starter in %s: %s.", made.Starter, made.Dir, strings.Join(made.Written, ", "))
	if len(made.Kept) > 0 {
		c.say("Kept as they were: %s.", strings.Join(made.Kept, ", "))
	}
	if made.NoModel == "" {
		c.say("Its model is %s.", made.Model)
	} else {
		c.say("It has no model yet: %s.\nWhatever needs one waits until you have run `ollama pull %s`.", made.NoModel, made.Model)
	}
	command, _, _ := strings.Cut(made.Next, ",")
	c.say("Next: %s%s", c.typed(strings.Fields(command)...), made.Next[len(command):])
}
