package rules

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
)

// numberKey marks a template whose text is passed as a number, since a template
// alone always gives a string.
const numberKey = "$number"

// errNoNumber means that the rule does not fit this event after all.
var errNoNumber = errors.New("not a number")

var decimal = regexp.MustCompile(`^(-?)0*(\d+(?:\.\d+)?)$`)

// Number returns the argument that passes a template's text as a number.
func Number(template string) any { return map[string]any{numberKey: template} }

// withNumbers replaces each [Number] in rendered arguments, in place.
func withNumbers(v any) (_ any, err error) {
	switch v := v.(type) {
	case map[string]any:
		if text, ok := v[numberKey].(string); ok && len(v) == 1 {
			parts := decimal.FindStringSubmatch(strings.TrimSpace(text))
			if parts == nil {
				return nil, errNoNumber
			}
			return json.Number(parts[1] + parts[2]), nil
		}
		for key, item := range v {
			if v[key], err = withNumbers(item); err != nil {
				return nil, err
			}
		}
	case []any:
		for i, item := range v {
			if v[i], err = withNumbers(item); err != nil {
				return nil, err
			}
		}
	}
	return v, nil
}
