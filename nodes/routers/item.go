package routers

import (
	"bytes"

	"github.com/myelin/myelin/topology"
)

// An item is a file as it appears in a list of files.
type item struct {
	Path string `json:"path"`
	Key  string `json:"key"`
	Doc  any    `json:"doc"`
	Text string `json:"text"`
}

// itemsOf never fails, since one odd file must not hold up the rest: what does
// not parse has no doc, and what is binary has no text either.
func itemsOf(files []topology.File) []item {
	items := make([]item, len(files))
	for i, f := range files {
		items[i] = item{Path: f.Path, Key: f.Key}
		if !isBinary(f) {
			items[i].Text = f.Text()
			items[i].Doc, _ = f.Doc()
		}
	}
	return items
}

func isBinary(f topology.File) bool { return bytes.IndexByte(topology.Text(f.Content), 0) >= 0 }
