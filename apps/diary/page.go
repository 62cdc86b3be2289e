package diary

import (
	"bytes"
	"regexp"
	"strings"
)

// An entry is one note. Text that a person put above the first heading of a
// page is an entry with no time.
type entry struct {
	Date string `json:"date"`
	Time string `json:"time"`
	Text string `json:"text"`
	// Untrusted names the source of a stranger's words in it, if any.
	Untrusted string `json:"untrusted,omitempty"`
	// mark stands for the key of the call that wrote it.
	mark string
}

var (
	heading = regexp.MustCompile(`^##[ \t]+(\d?\d:\d\d(?::\d\d)?)(?:[ \t]+(.*?))??[ \t]*(?:<!-- ([0-9a-f]+) -->)?[ \t]*(?:<!-- untrusted: ([^>]*) -->)?[ \t]*$`)
	// A line that could start or swallow an entry gains a backslash. So does one
	// that has some already, which makes the escape reversible.
	risky   = regexp.MustCompile("(?m)^([ \t]*)(\\\\*(?:#|<!--|```|~~~))")
	escaped = regexp.MustCompile("(?m)^([ \t]*)\\\\(\\\\*(?:#|<!--|```|~~~))")

	unixLines = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// parsePage returns the entries in one day's file, from the top.
func parsePage(date, page string) []entry {
	var entries []entry
	current := entry{Date: date}
	var body strings.Builder
	finish := func() {
		if current.Text = strings.TrimSpace(escaped.ReplaceAllString(body.String(), "$1$2")); current.Text != "" {
			entries = append(entries, current)
		}
		body.Reset()
	}
	for line := range strings.SplitSeq(page, "\n") {
		if m := heading.FindStringSubmatch(line); m != nil {
			finish()
			current, line = entry{Date: date, Time: m[1], mark: m[3], Untrusted: m[4]}, m[2]
		}
		if strings.TrimSpace(line) != "# "+date {
			body.WriteString(line + "\n")
		}
	}
	finish()
	return entries
}

// withEntry adds e to a page. What is there stays byte for byte, and sets the
// style of line ending.
func withEntry(page []byte, e entry) []byte {
	added := "\n## " + e.Time
	switch {
	case len(page) == 0:
		added = "# " + e.Date + "\n" + added
	case !bytes.HasSuffix(page, []byte("\n")):
		added = "\n" + added
	}
	if e.mark != "" {
		added += " <!-- " + e.mark + " -->"
	}
	if e.Untrusted != "" {
		added += " <!-- untrusted: " + e.Untrusted + " -->"
	}
	added += "\n\n" + risky.ReplaceAllString(e.Text, `$1\$2`) + "\n"
	if bytes.Contains(page, []byte("\r\n")) {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return append(page, added...)
}
