package cmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/internal/project"
)

// finish ends a run with --until-idle, and says by its error what is left.
func (c *cli) finish(ctx context.Context, s *project.Session, log zerolog.Logger) error {
	if err := s.Finish(ctx); err != nil || s.Circuit == nil {
		return errors.Join(err, s.Stop())
	}
	status, err := s.Circuit.Status()
	if err := errors.Join(err, s.Stop()); err != nil {
		return err
	}
	code, left := 0, ""
	for _, n := range status.Nodes {
		if n.Blocked > 0 && n.Type != "" {
			code, left = exitWaiting, fmt.Sprintf("work is still waiting; %s says for what", c.typed("status"))
		}
	}
	for _, file := range status.Unsettled {
		code, left = exitWaiting, fmt.Sprintf("%s was not taken: %s", file.Path, file.Reason)
	}
	for _, file := range status.Unwritten {
		code, left = exitFailure, fmt.Sprintf("%s could not be written: %s", file.Path, file.Reason)
	}
	if n := s.Circuit.SetAside(); n > 0 {
		code, left = exitFailure, fmt.Sprintf("%s set aside; see data/kernel/errors/", count(n, "input"))
	}
	if code == 0 {
		log.Info().Msg("idle")
		return nil
	}
	log.Warn().Msg(left)
	return exit{code: code}
}
