package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// A tally is the sum of some rounds.
type tally struct {
	usage
	bytes                                        int64
	seconds                                      float64
	rounds, hits, named, cited, rejected, silent int
	kept, written, failed                        int
}

func (t *tally) add(o outcome) {
	t.usage, t.bytes, t.seconds, t.rejected = t.plus(o.usage), t.bytes+o.Bytes, t.seconds+o.Seconds, t.rejected+o.Rejected
	for count, counts := range map[*int]bool{
		&t.rounds: true, &t.hits: o.Hit, &t.named: o.Named, &t.cited: o.Verified > 0, &t.silent: !o.Answered,
		&t.kept: o.Method == "kept", &t.written: o.Method == "written", &t.failed: o.Method == "failed",
	} {
		if counts {
			*count++
		}
	}
}

func (t tally) share(n int) string { return fmt.Sprintf("%d/%d", n, t.rounds) }

// A series is one mode's sums, over the incidents that are compared.
type series struct {
	title   string
	total   tally
	byRound []tally
}

// A comparison holds only the incidents that every mode has finished.
type comparison struct {
	setup
	finished, of int
	kinds        []string
	modes        []series
}

func (s suite) compare(cells []cell) (comparison, error) {
	c := comparison{of: len(s.incidents), modes: make([]series, len(s.modes))}
	for _, r := range (incident{}).rounds() {
		c.kinds = append(c.kinds, r.kind)
	}
	for i := range c.modes {
		c.modes[i].byRound = make([]tally, len(c.kinds))
	}
	for _, inc := range s.incidents {
		if slices.ContainsFunc(s.modes, func(m mode) bool { return findCell(cells, inc.name, m.name) == nil }) {
			continue
		}
		c.finished++
		for i, m := range s.modes {
			found := findCell(cells, inc.name, m.name)
			c.setup, c.modes[i].title = found.setup, found.Title
			for n, o := range found.Rounds {
				c.modes[i].total.add(o)
				c.modes[i].byRound[n].add(o)
			}
		}
	}
	if c.finished == 0 {
		return c, errors.New("no incident is finished in every mode; run without -report, or name the finished modes with -modes")
	}
	return c, nil
}

func (c comparison) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Model: %s. Inputs: `%s`. Finished in every mode, and counted here: %d of %d incidents, of %d rounds each.\n",
		c.Model, c.Inputs, c.finished, c.of, len(c.kinds))
	rows := [][]string{{
		"Mode", "Prompt tokens", "Output tokens", "Total, % of first", "Calls", "KB between roles", "Seconds", "Rounds with no call",
		"Cause named", "Rounds with a verified citation", "Rejected citations", "Methods kept / written / failed", "No answer",
	}}
	for _, m := range c.modes {
		t := m.total
		rows = append(rows, []string{
			m.title, humanize.Comma(t.Prompt), humanize.Comma(t.Output), percent(t.tokens(), c.modes[0].total.tokens()), humanize.Comma(t.Calls),
			humanize.Comma((t.bytes + 500) / 1000), humanize.Comma(int64(t.seconds + 0.5)), t.share(t.hits), t.share(t.named), t.share(t.cited),
			fmt.Sprint(t.rejected), fmt.Sprintf("%d / %d / %d", t.kept, t.written, t.failed), fmt.Sprint(t.silent),
		})
	}
	writeTable(&b, "By mode", rows)
	writeTable(&b, "Tokens by round", c.byRound(func(t tally) string { return humanize.Comma(t.tokens()) }))
	writeTable(&b, "Cause named by round", c.byRound(func(t tally) string { return t.share(t.named) }))
	return b.String()
}

func (c comparison) byRound(show func(tally) string) [][]string {
	rows := [][]string{{"Round"}}
	for n, kind := range c.kinds {
		rows = append(rows, []string{fmt.Sprintf("%d. %s", n+1, kind)})
	}
	for _, m := range c.modes {
		rows[0] = append(rows[0], m.title)
		for n, t := range m.byRound {
			rows[n+1] = append(rows[n+1], show(t))
		}
	}
	return rows
}

func percent(part, whole int64) string {
	if whole == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(whole))
}

// writeTable takes the first row for the head, and aligns all but the first column to the right.
func writeTable(b *strings.Builder, title string, rows [][]string) {
	fmt.Fprintf(b, "\n### %s\n\n", title)
	for i, row := range rows {
		fmt.Fprintf(b, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(b, "|---|%s\n", strings.Repeat("--:|", len(row)-1))
		}
	}
}
