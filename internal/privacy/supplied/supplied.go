// Package supplied tells whether what is about to be sent out was handed over
// whole, or was put together on the way. It knows no tool, and not who is trusted.
package supplied

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Texts returns every string and number in a parsed JSON value, and the keys that hold them.
func Texts(v any) (texts []string) {
	switch v := v.(type) {
	case string:
		return []string{v}
	case json.Number:
		return []string{v.String()}
	case []any:
		for _, item := range v {
			texts = append(texts, Texts(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			texts = append(append(texts, key), Texts(v[key])...)
		}
	}
	return texts
}

var link = regexp.MustCompile(`(?i)https?://[^\s<>"]+`)

// Links returns the URLs in texts whose other words are to stay private.
func Links(texts ...string) (links []string) {
	for _, text := range texts {
		links = append(links, link.FindAllString(text, -1)...)
	}
	return links
}

// Missing returns the first URL or word of the values that none of the sources holds, or "".
func Missing(values, sources []string) string {
	all := strings.Join(sources, "\n")
	folded := strings.ToLower(all)
	for _, value := range values {
		if value = strings.TrimSpace(value); isLink(value) {
			if !holdsLink(all, value) { // whole, since a space in it would be sent too
				return value
			}
			continue
		}
		for word := range strings.FieldsSeq(value) {
			if word = strings.TrimFunc(word, unicode.IsPunct); !isSmallNumber(word) && !holdsWord(folded, strings.ToLower(word)) {
				return word
			}
		}
	}
	return ""
}

func isLink(value string) bool {
	at := link.FindStringIndex(value)
	return at != nil && at[0] == 0
}

// isSmallNumber is true of a limit or a page number, and of nothing at all.
func isSmallNumber(word string) bool { return len(word) <= 2 && strings.Trim(word, "0123456789") == "" }

// holdsLink takes a URL as people write it: with no scheme, or in a sentence. A part of
// a longer one does not count, since where it is cut could say something.
func holdsLink(text, url string) bool {
	_, url, _ = strings.Cut(url, "://")
	url, _, _ = strings.Cut(url, "#") // that is never sent
	return holds(text, strings.TrimSuffix(url, "/"), func(before, after string) bool {
		last, _ := utf8.DecodeLastRuneInString(before)
		if end := strings.IndexFunc(after, func(r rune) bool { return r > '~' || r <= ' ' || strings.ContainsRune(`<>")]#`, r) }); end >= 0 {
			after = after[:end]
		}
		return (strings.HasSuffix(before, "://") || !spaced(last) && !strings.ContainsRune("./-@=", last)) &&
			strings.Trim(after, "/.,;:!?'*`") == ""
	})
}

func holdsWord(text, word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	last, _ := utf8.DecodeLastRuneInString(word)
	return holds(text, word, func(before, after string) bool {
		previous, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		return (!spaced(previous) || !spaced(first)) && (!spaced(next) || !spaced(last))
	})
}

// spaced reports whether r is part of a word, in a script that puts spaces between words.
func spaced(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// holds reports whether part stands anywhere in text between two texts that fit.
// It shows fits only so much of what follows, so that the time is linear.
func holds(text, part string, fits func(before, after string) bool) bool {
	const ahead = 16
	for from := 0; part != ""; from++ {
		at := strings.Index(text[from:], part)
		if at < 0 {
			break
		}
		from += at
		if after := text[from+len(part):]; fits(text[:from], after[:min(len(after), ahead)]) {
			return true
		}
	}
	return false
}
