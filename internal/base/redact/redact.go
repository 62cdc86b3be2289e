// Package redact takes secrets out of text that another program wrote, since a
// server may repeat what it was sent. It must not know which values are secrets.
package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A Redactor hides some secrets, in every spelling that a server might give them.
type Redactor struct {
	// WordsBelow is the length under which a spelling is hidden only as a whole
	// word. It is for where a stand-in such as "x" may be given for a secret.
	WordsBelow int

	mark      string
	spellings []string // the longest first
}

// New returns a Redactor that puts mark in place of each secret that is not empty.
func New(mark string, secrets ...string) Redactor {
	var all []string
	for _, s := range secrets {
		if quoted := strconv.Quote(s); s != "" {
			all = append(all, s, quoted[1:len(quoted)-1], strings.ReplaceAll(s, "/", `\/`),
				url.QueryEscape(s), url.PathEscape(s), base64.RawStdEncoding.EncodeToString([]byte(s)))
		}
	}
	slices.Sort(all)
	slices.SortStableFunc(all, func(a, b string) int { return len(b) - len(a) })
	return Redactor{mark: mark, spellings: slices.Compact(all)}
}

// Hide returns text without the secrets. Those that touch or overlap get one mark.
func (r Redactor) Hide(text string) string {
	hidden := r.find(text)
	if hidden == nil {
		return text
	}
	var out strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(r.mark)
		}
	}
	return out.String()
}

// find says of each byte whether it is part of a secret, and is nil if none is.
func (r Redactor) find(text string) (hidden []bool) {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (hidden == nil || !hidden[i]) && isWordByte(text[i])
	}
	for _, s := range r.spellings {
		for at := 0; ; at++ {
			skip := strings.Index(text[at:], s)
			if skip < 0 {
				break
			}
			if at += skip; len(s) < r.WordsBelow && (inWord(at-1) || inWord(at+len(s))) {
				continue
			}
			if hidden == nil {
				hidden = make([]bool, len(text))
			}
			for i := range len(s) {
				hidden[at+i] = true
			}
		}
	}
	return hidden
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}
