package wording

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// WithoutBOM drops a byte order mark, and turns UTF-16 that has one into UTF-8.
// Other content is returned as it is, not copied.
func WithoutBOM(content []byte) []byte {
	if len(content) < 2 || content[0] != 0xEF && content[0] < 0xFE {
		return content
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return content
	}
	return text
}
