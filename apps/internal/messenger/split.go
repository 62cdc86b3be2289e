package messenger

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const joiner = '\u200d'

// breaks are the places to cut after, the best first.
var breaks = [][]string{{"\n\n"}, {"\n"}, {". ", "! ", "? ", "。", "！", "？"}, {" ", "，"}}

// split cuts a text into parts of at most limit UTF-16 units. Only white space
// at the cuts is lost, and no part is blank.
func split(text string, limit int) (parts []string) {
	for text != "" {
		end := fitting(text, limit)
		if end < len(text) {
			end = cut(text, end)
		}
		if part := strings.TrimRightFunc(text[:end], unicode.IsSpace); part != "" {
			parts = append(parts, part)
		}
		text = text[end:]
	}
	return parts
}

// fitting returns how many bytes of text fit in limit units.
func fitting(text string, limit int) int {
	for i, r := range text {
		if limit -= utf16.RuneLen(r); limit < 0 && i > 0 {
			return i
		}
	}
	return len(text)
}

// cut returns the best place to cut in the second half of text[:end].
func cut(text string, end int) int {
	for _, marks := range breaks {
		best := 0
		for _, mark := range marks {
			if i := strings.LastIndex(text[:end], mark); i >= end/2 {
				best = max(best, i+len(mark))
			}
		}
		if best > 0 {
			return best
		}
	}
	// An accent stays with its letter, and the pieces of an emoji together.
	for at := end; at > end/2; {
		before, size := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at:])
		if before != joiner && after != joiner && !unicode.In(after, unicode.M, unicode.Sk) {
			return at
		}
		at -= size
	}
	return end
}
