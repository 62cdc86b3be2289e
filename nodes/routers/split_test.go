package routers

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestChunksAreCutAtTheLargestBreakThatFits(t *testing.T) {
	for text, want := range map[string][]string{
		"":                      nil,
		" \n\n ":                nil,
		"ten chars.":            {"ten chars."},
		"a\n\nb\n\nc\nd e f":    {"a\n\nb\n\n", "c\nd e f"},
		"one\ntwo six ten":      {"one\n", "two six ", "ten"},
		"Go. Do it now":         {"Go. ", "Do it now"},
		"一二三四五六七八九十百":           {"一二三四五六七八九十", "百"},
		"\xff\xfeabcdefghijklm": {"\xff\xfeabcdefgh", "ijklm"},
	} {
		assert.Equal(t, want, chunks(text, 10), "%q", text)
	}
}
