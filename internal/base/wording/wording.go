// Package wording cuts, lists and compares texts. It knows nothing of their meaning.
package wording

import "fmt"

// Split cuts text after n characters.
func Split(text string, n int) (head, tail string) {
	for i := range text {
		if n <= 0 {
			return text[:i], text[i:]
		}
		n--
	}
	return text, ""
}

// Strings returns the text of each item.
func Strings[T fmt.Stringer](items []T) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = item.String()
	}
	return out
}
