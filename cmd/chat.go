package cmd

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/myelin/myelin/internal/project"
)

func (c *cli) chatCommand() *cobra.Command {
	var to sendFlags
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Talk to the circuit or an agent; it is run for you if it is not running",
		Args:  cobra.NoArgs,
		RunE: c.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			return c.chat(ctx, p, to, zerolog.ErrorLevel, p.StartIfStopped)
		}),
	}
	cmd.Flags().StringVar(&to.session, "session", "", sessionHelp)
	cmd.Flags().StringVar(&to.agent, "agent", "", "the agent to talk to, whose answers appear as they are written")
	return cmd
}

// chat holds a conversation. What start returns, if anything, runs for as long.
// also is as for runLogger.
func (c *cli) chat(ctx context.Context, p *project.Project, to sendFlags, level zerolog.Level, start func(zerolog.Logger) (*project.Session, error), also ...io.Writer) error {
	if err := p.CheckAgent(to.agent); err != nil {
		return err
	}
	talk := &conversation{cli: c, project: p, agent: to.agent, session: sessionWith(to.agent, to.session), input: pipe{os.Stdin}}
	if isTerminal(os.Stdin) && isTerminal(c.out) {
		s, err := openScreen(os.Stdin, os.Stdout)
		if err != nil {
			return err
		}
		c.screen.Store(s)
		defer s.close()
		if isTerminal(c.errOut) {
			c.errOut = s
		}
		c.out, talk.input, talk.live = s, s, true
	}
	talk.log = c.runLogger(p, c.errOut, level, also...)
	running, err := start(talk.log)
	if err != nil {
		return err
	}
	err = talk.hold(ctx)
	c.screen.Load().close() // before the wait, so that Ctrl-C is a signal again
	if running == nil {
		return err
	}
	if stopErr := stopUnlessInterrupted(ctx, running); stopErr != nil {
		return stopErr
	}
	return err
}

// stopUnlessInterrupted lets Ctrl-C cut a stop short. The key that closed the
// chat was no signal, so the one that follows counts as the first.
func stopUnlessInterrupted(ctx context.Context, s *project.Session) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return s.Stop()
	}
	stopped := make(chan error, 1)
	go func() { stopped <- s.Stop() }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
