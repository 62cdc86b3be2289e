package agentdir

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

// lazily compiles a pattern at its first use, so that a circuit with no agents pays nothing.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// A block is a heading, a list item or a line of prose.
type block struct {
	line int
	// level is 1 to 6 for a heading, and else 0.
	level  int
	item   bool
	indent int
	text   string
}

var (
	headingForm = lazily(`^(#{1,6})(?:[\s\p{Zs}]+|$|([^#\x00-\x7f]))(.*)`)
	itemForm    = lazily(`^(?:[-*+•](?:[\s\p{Zs}]+|$)|\d{1,3}(?:[.)]\s+|[、．）]\s*))(.*)`)
	ruleForm    = lazily(`^(?:[-*_] *){3,}$`)
)

// blocks reads Markdown line by line, without its comments and fenced code. It
// is laxer than CommonMark, as people are: an indented item is not code.
func blocks(text string) iter.Seq[block] {
	return func(yield func(block) bool) {
		var fence string
		var commented bool
		lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
		for i, line := range lines {
			if bare := strings.TrimSpace(line); fence != "" {
				if strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "" {
					fence = ""
				}
				continue
			}
			line, commented = uncomment(line, commented)
			b := block{line: i + 1, text: strings.TrimSpace(line), indent: len(line) - len(strings.TrimLeft(line, " "))}
			if fence = opensFence(b.text); fence != "" || b.text == "" || ruleForm().MatchString(b.text) {
				continue
			}
			if m := headingForm().FindStringSubmatch(b.text); m != nil {
				b.level, b.text = len(m[1]), strings.TrimRight(m[2]+m[3], "# ")
			} else if m := itemForm().FindStringSubmatch(b.text); m != nil {
				b.item, b.text = true, m[1]
			} else if i+1 < len(lines) {
				b.level = underlined(strings.TrimSpace(lines[i+1]))
			}
			if strings.Trim(b.text, "=") != "" && !yield(b) {
				return
			}
		}
	}
}

func underlined(next string) (level int) {
	switch {
	case len(next) < 3:
	case strings.Trim(next, "=") == "":
		return 1
	case strings.Trim(next, "-") == "":
		return 2
	}
	return 0
}

func opensFence(line string) string {
	for _, mark := range []string{"`", "~"} {
		rest := strings.TrimLeft(line, mark)
		if n := len(line) - len(rest); n >= 3 && !strings.Contains(rest, "`") {
			return line[:n]
		}
	}
	return ""
}

// uncomment drops the HTML comments from a line, and says whether one is still open.
func uncomment(line string, open bool) (string, bool) {
	var kept strings.Builder
	for {
		mark := "<!--"
		if open {
			mark = "-->"
		}
		before, after, found := strings.Cut(line, mark)
		if !open {
			kept.WriteString(before)
		}
		if !found {
			return kept.String(), open
		}
		line, open = after, !open
	}
}
