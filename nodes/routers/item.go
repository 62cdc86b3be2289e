package routers

import (
	"bytes"
	"fmt"

	"github.com/myelin/myelin/internal/base/wording"
	"github.com/myelin/myelin/topology"
)

// An item is a file as it appears in a list of files.
type item struct {
	Path string `json:"path"`
	Key  string `json:"key"`
	Doc  any    `json:"doc"`
	// Text is null where it cannot be read. Each error is the cause, with which
	// an expression or a template fails if it asks for that part.
	Text      *string `json:"text"`
	DocError  string  `json:"doc_error,omitempty"`
	TextError string  `json:"text_error,omitempty"`
}

// itemsOf never fails, since one odd file must not hold up the rest. What is binary has no doc and an empty text.
func itemsOf(files []topology.File) []item {
	items := make([]item, len(files))
	for i, f := range files {
		text, err := f.ReadText()
		it := item{Path: f.Path, Key: f.Key, Text: &text}
		if err != nil && !isBinary(f) {
			it.Text, it.TextError = nil, fmt.Sprintf("text of %s: %v", f.Path, err)
		}
		if it.Doc, err = f.Doc(); err != nil {
			it.DocError = fmt.Sprintf("doc of %s: %v", f.Path, err)
		}
		items[i] = it
	}
	return items
}

func isBinary(f topology.File) bool { return bytes.IndexByte(wording.WithoutBOM(f.Content), 0) >= 0 }
