package nodes

import (
	"encoding/json"
	"strconv"
	"strings"
)

// Field returns the value at a dotted path in a parsed file, such as
// "payload.items.0", and whether there is one.
func Field(doc any, path string) (any, bool) {
	for name := range strings.SplitSeq(path, ".") {
		ok := false
		switch parent := doc.(type) {
		case map[string]any:
			doc, ok = parent[name]
		case []any:
			if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(parent) {
				doc, ok = parent[i], true
			}
		}
		if !ok {
			return nil, false
		}
	}
	return doc, true
}

// TextField is [Field] for text. A number counts as text, and anything else as "".
func TextField(doc any, path string) string {
	switch v, _ := Field(doc, path); v := v.(type) {
	case string:
		return v
	case json.Number:
		return v.String()
	}
	return ""
}
