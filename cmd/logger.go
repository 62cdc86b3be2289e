package cmd

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/internal/base/logfile"
	"github.com/myelin/myelin/internal/project"
)

// logger writes readable lines to a terminal, and JSON lines to anything else.
func (c *cli) logger(w io.Writer, level zerolog.Level) zerolog.Logger {
	if c.verbose {
		level = zerolog.DebugLevel
	}
	return zerolog.New(c.logOutput(w)).Level(level).Hook(zerolog.HookFunc(stamp))
}

// runLogger is the log of a process that runs the project. Whatever w is shown,
// all from info upwards is kept for `myelin logs`, and goes as JSON lines to also.
func (c *cli) runLogger(p *project.Project, w io.Writer, level zerolog.Level, also ...io.Writer) zerolog.Logger {
	log := c.logger(w, level)
	c.kept.CompareAndSwap(nil, logfile.NewWriter(logDir(p)))
	shown := &zerolog.FilteredLevelWriter{Writer: zerolog.LevelWriterAdapter{Writer: c.logOutput(w)}, Level: log.GetLevel()}
	all := append([]io.Writer{c.kept.Load(), shown}, also...)
	return log.Output(zerolog.MultiLevelWriter(all...)).Level(min(log.GetLevel(), zerolog.InfoLevel))
}

func logDir(p *project.Project) string { return filepath.Join(p.Dir, "data", "state", "logs") }

// stamp gives a time fine enough to put the lines of several files in order.
func stamp(e *zerolog.Event, _ zerolog.Level, _ string) {
	e.Str(zerolog.TimestampFieldName, time.Now().Format("2006-01-02T15:04:05.000000Z07:00"))
}

func (c *cli) logOutput(w io.Writer) io.Writer {
	if _, inChat := w.(*screen); inChat {
		return readable(w, time.TimeOnly, true)
	}
	if isTerminal(w) {
		return readable(aboveFooter{&c.footer, w}, time.TimeOnly, true)
	}
	return w
}

// readable turns JSON lines into text.
func readable(w io.Writer, timeFormat string, colour bool) io.Writer {
	return zerolog.ConsoleWriter{
		Out: w, TimeFormat: timeFormat, NoColor: !colour || os.Getenv("NO_COLOR") != "", //nolint:misspell // the variable has this name
		FieldsOrder: []string{"node", "path", "in", "out"},
		FormatPrepare: func(fields map[string]any) error {
			tame(fields)
			if message, ok := fields[zerolog.MessageFieldName].(string); ok { // the one field that is not quoted
				fields[zerolog.MessageFieldName] = strings.ReplaceAll(message, "\n", "\n    ")
			}
			return nil
		},
	}
}

// tame makes each text in a JSON value harmless, in place where it can.
func tame(value any) any {
	switch v := value.(type) {
	case string:
		return harmless(v)
	case []any:
		for i := range v {
			v[i] = tame(v[i])
		}
	case map[string]any:
		for key, field := range v {
			if v[key] = tame(field); key != harmless(key) {
				delete(v, key)
			}
		}
	}
	return value
}
