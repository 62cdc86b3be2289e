package provider

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASchemaIsNarrowedForAnthropic(t *testing.T) {
	got, err := json.Marshal(claudeFormat(json.RawMessage(`{"type": "object", "required": ["minimum"], "properties": {
		"minimum": {"type": "integer", "description": "a score", "maximum": 100},
		"list": {"type": "array", "items": {"oneOf": [{"properties": {}}, {"enum": ["a"]}]}}}}`)))
	require.NoError(t, err)
	require.JSONEq(t, `{"type": "json_schema", "schema": {"type": "object", "required": ["minimum"], "additionalProperties": false, "properties": {
		"minimum": {"type": "integer", "description": "a score (maximum: 100)"},
		"list": {"type": "array", "items": {"anyOf": [{"properties": {}, "additionalProperties": false}, {"enum": ["a"]}]}}}}}`, string(got))
}
