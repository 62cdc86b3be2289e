package cmd

import (
	"context"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/myelin/myelin/internal/project"
)

func (c *cli) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup [FILE]",
		Short: "Write the project, running or not, to one archive",
		Args:  cobra.MaximumNArgs(1),
		RunE: c.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			w, err := p.Backup(ctx, append(args, "")[0])
			if err != nil {
				return err
			}
			return c.show(w, func() {
				c.say("wrote %s (%s, %s)", w.File, count(w.Files, "file"), humanize.Bytes(uint64(w.Bytes)))
				for _, path := range slices.Sorted(maps.Keys(w.LeftOut)) {
					c.say("left out %s: %s", path, w.LeftOut[path])
				}
			})
		}),
	}
}
