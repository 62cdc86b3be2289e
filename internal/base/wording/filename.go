package wording

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"
)

// FileName makes a name for a file of any text. A hash keeps apart the texts that look alike in it.
func FileName(text string) string {
	const longest = 40
	plain := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, text)
	return fmt.Sprintf("%.*s-%.4x", longest, plain, sha256.Sum256([]byte(text)))
}
