package cmd

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/myelin/myelin/internal/project"
)

func (c *cli) runCommand() *cobra.Command {
	var mode, listen string
	var untilIdle, withChat, lastGood bool
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the project until Ctrl-C",
		Args:  cobra.NoArgs,
		RunE: c.inProject(func(ctx context.Context, p *project.Project, _ []string) (err error) {
			if listen != "off" {
				return usage("this Myelin serves no HTTP, so --listen can only be off")
			}
			if untilIdle && withChat {
				return usage("--until-idle ends by itself, and --chat when you leave; give only one")
			}
			if mode == "" {
				mode, _ = p.Env("RUN_MODE")
			}
			o := project.Options{UntilIdle: untilIdle, LastGood: lastGood, Log: c.runLogger(p, c.errOut, zerolog.InfoLevel)}
			if o.Mode, err = project.ParseMode(mode); err != nil {
				return exit{exitUsage, err}
			}
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(200) // the heap is small, and the default collects it many times a second
			}
			if withChat {
				return c.chat(ctx, p, sendFlags{}, zerolog.InfoLevel, func(log zerolog.Logger) (*project.Session, error) {
					o.Log = log
					return start(p, o)
				})
			}
			s, err := start(p, o)
			if err != nil {
				return err
			}
			if untilIdle {
				return c.finish(ctx, s, o.Log)
			}
			return c.keepRunning(ctx, s, o.Log)
		}),
	}
	cmd.Flags().StringVar(&mode, "mode", "", "prod, app (or application), or core (or agent); by default RUN_MODE, or prod")
	cmd.Flags().BoolVar(&untilIdle, "until-idle", false, "do all that can be done now, and exit: 1 if an input was set aside, 3 if work waits")
	cmd.Flags().BoolVar(&withChat, "chat", false, "open the chat too, with the log above its prompt")
	cmd.Flags().BoolVar(&lastGood, "last-good", false, "if topology.yaml has errors, run the last one that worked")
	cmd.Flags().StringVar(&listen, "listen", "off", "off: serve no HTTP")
	return cmd
}

func start(p *project.Project, o project.Options) (*project.Session, error) {
	s, err := p.Start(o)
	if err == nil {
		o.Log.Info().Str("project", p.Dir).Stringer("mode", o.Mode).Int("nodes", len(s.Topology().Nodes)).Msg("running")
	}
	return s, err
}

func (c *cli) keepRunning(ctx context.Context, s *project.Session, log zerolog.Logger) error {
	if s.Circuit != nil && s.Idle(ctx) == nil {
		debug.FreeOSMemory() // an idle circuit allocates too little for the collector to clear up after the start
		log.Info().Msg("ready; in another terminal, try: " + c.typed("send", "--wait", "ping"))
	}
	<-ctx.Done()
	log.Info().Msg("stopping; press Ctrl-C again to stop at once")
	if err := s.Stop(); err != nil {
		return err
	}
	log.Info().Msg("stopped")
	return nil
}
