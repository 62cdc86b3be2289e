package tool

import "encoding/json"

// NumberOrText is an argument that may come as either, since a model writes 5
// where a template can only write "5". A number is kept as it was written.
type NumberOrText string

// UnmarshalJSON takes a string or a number.
func (n *NumberOrText) UnmarshalJSON(text []byte) error {
	if len(text) > 0 && text[0] == '"' {
		return json.Unmarshal(text, (*string)(n))
	}
	return json.Unmarshal(text, (*json.Number)(n))
}
