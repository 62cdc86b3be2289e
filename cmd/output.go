package cmd

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"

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

func printLine(w io.Writer, format string, args []any) {
	_, _ = fmt.Fprintln(w, harmless(fmt.Sprintf(format, args...))) // a closed pipe has nobody to tell
}

// harmless keeps a name or an answer from steering the terminal.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// table prints rows of tab-separated cells in columns.
func (c *cli) table(rows []string) {
	for _, line := range aligned(rows) {
		c.say("%s", line)
	}
}

func aligned(rows []string) (lines []string) {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	printLine(w, "%s", []any{strings.Join(rows, "\n")})
	_ = w.Flush() // into memory
	for line := range strings.Lines(b.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}

func isTerminal(w any) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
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
