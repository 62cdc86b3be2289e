package cmd

import (
	"io"
	"time"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/internal/project"
)

// runLogger is the log of a process that runs the project. also gets its JSON lines too.
func (c *cli) runLogger(_ *project.Project, w io.Writer, level zerolog.Level, also ...io.Writer) zerolog.Logger {
	log := c.logger(w, level)
	if isTerminal(w) {
		w = zerolog.ConsoleWriter{Out: w, TimeFormat: time.TimeOnly, FieldsOrder: []string{"node", "path", "in", "out"}}
	}
	return log.Output(io.MultiWriter(append(also, w)...))
}
