// Package htmltext turns HTML into text: all the words of a fragment, or the main
// part of a whole page. It must not know where the HTML came from.
package htmltext

import (
	"strings"
	"unicode"
)

// A writer holds white space back until a word follows, so that none piles up.
type writer struct {
	strings.Builder
	// gap and marker go before the next word.
	gap, marker string
	pre         bool
}

func (w *writer) text(text string) {
	if w.pre {
		w.word(text)
		return
	}
	for _, r := range text {
		if unicode.IsSpace(r) {
			w.space(" ")
		} else {
			w.word(string(r))
		}
	}
}

func (w *writer) word(word string) {
	if w.Len() > 0 {
		w.WriteString(w.gap)
	}
	w.WriteString(w.marker)
	w.WriteString(word)
	w.gap, w.marker = "", ""
}

// space keeps the widest of the gaps that meet.
func (w *writer) space(gap string) {
	if w.gap == "" || strings.Count(gap, "\n") > strings.Count(w.gap, "\n") {
		w.gap = gap
	}
}
