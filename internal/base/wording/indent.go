package wording

import (
	"bytes"
	"encoding/json"
	"iter"
)

// Indent lays JSON out for a person to read, and ends it with a line end. Where
// deep nesting would make the indents far larger than the text, it stays on one line.
func Indent(text []byte) ([]byte, error) {
	const slack = 1 << 20
	var out bytes.Buffer
	var err error
	if text = bytes.TrimSpace(text); indents(text) > slack+8*len(text) {
		err = json.Compact(&out, text)
	} else {
		err = json.Indent(&out, text, "", "  ")
	}
	return append(out.Bytes(), '\n'), err
}

// indents counts the spaces that indenting would add.
func indents(text []byte) (spaces int) {
	depth := 0
	for _, c := range Punctuation(text) {
		switch c {
		case '[', '{':
			depth++
			spaces += 4 * depth // its first item, and its end
		case ']', '}':
			depth--
		case ',':
			spaces += 2 * depth
		}
	}
	return spaces
}

// Punctuation gives the place of each bracket, brace and comma of JSON, outside its strings.
func Punctuation(text []byte) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		quoted := false
		for at := 0; at < len(text); at++ {
			switch c := text[at]; c {
			case '"':
				quoted = !quoted
			case '\\':
				at++
			case '[', ']', '{', '}', ',':
				if !quoted && !yield(at, c) {
					return
				}
			}
		}
	}
}
