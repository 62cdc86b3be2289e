package cmd

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/rs/zerolog"
	"golang.org/x/term"

	"github.com/myelin/myelin/circuit"
)

// show prints a result: v with --json, and otherwise whatever text prints.
func (c *cli) show(v any, text func()) error {
	if !c.json {
		text()
		return nil
	}
	content, err := circuit.JSON(v)
	if err == nil {
		_, err = c.out.Write(content)
	}
	return err
}

// say prints a line of a result, and note a line that is not part of one.
func (c *cli) say(format string, args ...any)  { printLine(c.out, format, args) }
func (c *cli) note(format string, args ...any) { printLine(c.errOut, format, args) }

// printLine keeps a name or an answer from steering the terminal.
func printLine(w io.Writer, format string, args []any) {
	_, _ = fmt.Fprintln(w, strings.Map(func(r rune) rune { // a closed pipe has nobody to tell
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(fmt.Sprintf(format, args...), "\r\n", "\n")))
}

// table prints rows of tab-separated cells in columns.
func (c *cli) table(rows []string) {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	printLine(w, "%s", []any{strings.Join(rows, "\n")})
	_ = w.Flush() // into memory
	for line := range strings.Lines(b.String()) {
		c.say("%s", strings.TrimRight(line, " \n"))
	}
}

func isTerminal(w any) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// logger writes readable lines to a terminal, and JSON lines to anything else.
func (c *cli) logger(w io.Writer, level zerolog.Level) zerolog.Logger {
	if c.verbose {
		level = zerolog.DebugLevel
	}
	if isTerminal(w) {
		w = zerolog.ConsoleWriter{Out: w, TimeFormat: time.TimeOnly, FieldsOrder: []string{"node", "path", "in", "out"}}
	}
	return zerolog.New(w).Level(level).With().Timestamp().Logger()
}

var plainWord = regexp.MustCompile(`^[\pL\pN_./:@%+=,-]+$`)

// typed returns a command as this user has to type it.
func (c *cli) typed(args ...string) string {
	words := []string{os.Args[0]}
	if c.dir != "." {
		words = append(words, "-C", c.dir)
	}
	words = append(words, args...)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
