package memory

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// passageLength is in characters. That many fit the smallest embedding models, in any script.
const passageLength = 500

// A passage is a run of whole lines, or a part of one long line.
type passage struct {
	text                string
	line, endLine, page int
}

// passages cuts text at headings, at form feeds, which end pages, and where it can at blank lines.
func passages(text string, most int) (all []passage) {
	var (
		open         passage
		lines        []string
		length       int
		number, page = 0, 1
	)
	finish := func() {
		if open.text = strings.TrimSpace(strings.Join(lines, "\n")); open.text != "" {
			all = append(all, open)
		}
		lines, length = nil, 0
	}
	for line := range strings.SplitSeq(text, "\n") {
		number++
		if feeds := strings.Count(line, "\f"); feeds > 0 {
			finish()
			page += feeds
		}
		if strings.TrimSpace(line) == "" {
			if length > most/2 {
				finish()
			} else if len(lines) > 0 {
				lines, length = append(lines, ""), length+1
			}
			continue
		}
		if strings.HasPrefix(line, "#") && len(lines) > 0 && lines[len(lines)-1] == "" {
			finish()
		}
		for line != "" {
			part := firstWords(line, most)
			size := utf8.RuneCountInString(part)
			if line = line[len(part):]; length+size > most {
				finish()
			}
			if len(lines) == 0 {
				open = passage{line: number, page: page}
			}
			lines, length, open.endLine = append(lines, part), length+size+1, number
		}
	}
	finish()
	return all
}

// firstWords returns at most n characters from the start of text, and ends between words if it can.
func firstWords(text string, n int) string {
	count, gap := 0, 0
	for at, r := range text {
		if count++; count > n {
			if gap > at/2 {
				return text[:gap]
			}
			return text[:at]
		}
		if unicode.IsSpace(r) || strings.ContainsRune("。，；", r) {
			gap = at + utf8.RuneLen(r)
		}
	}
	return text
}
