package cmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/myelin/myelin/internal/console"
	"github.com/myelin/myelin/internal/project"
)

func (c *cli) consoleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "console",
		Short: "Print the link that signs a browser in to the console",
		Args:  cobra.NoArgs,
		RunE: c.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			address := p.ConsoleURL(ctx)
			if address == "" {
				return fmt.Errorf("no console is being served; start one with %s, and do not turn --listen off", c.typed("run"))
			}
			token, err := p.ConsoleToken(ctx)
			if err != nil {
				return fmt.Errorf("the running circuit did not give its token: %w; restart it, if it is older than this command", err)
			}
			link := console.Link(address, token)
			return c.show(map[string]string{"url": address, "link": link}, func() { c.say("%s", link) })
		}),
	}
}
