package wording

import (
	"bytes"
	"encoding/json"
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
	depth, quoted := 0, false
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			at++
		case quoted:
		case c == '[' || c == '{':
			depth++
			spaces += 4 * depth // its first item, and its end
		case c == ']' || c == '}':
			depth--
		case c == ',':
			spaces += 2 * depth
		}
	}
	return spaces
}
