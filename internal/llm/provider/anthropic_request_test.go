package provider

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASchemaIsNarrowedForAnthropic(t *testing.T) {
	got := narrow(json.RawMessage(`{"type": "object", "required": ["minimum"], "properties": {
		"minimum": {"type": "integer", "description": "a score", "maximum": 100},
		"list": {"type": "array", "items": {"oneOf": [{"properties": {}}, {"enum": ["a"]}]}}}}`))
	require.JSONEq(t, `{"type": "object", "required": ["minimum"], "additionalProperties": false, "properties": {
		"minimum": {"type": "integer", "description": "a score (maximum: 100)"},
		"list": {"type": "array", "items": {"anyOf": [{"properties": {}, "additionalProperties": false}, {"enum": ["a"]}]}}}}`, string(got))
	require.Regexp(t, `"minimum":.*"list":`, string(got), "a model writes properties in this order")
}
