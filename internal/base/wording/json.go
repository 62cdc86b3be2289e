package wording

import (
	"bytes"
	"encoding/json"
)

// JSON encodes a value on one line, with no line end. Unlike [json.Marshal] it
// leaves <, > and & as they were written, since a person or a model reads them.
func JSON(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSpace(out.Bytes()), err
}
