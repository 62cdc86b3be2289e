package tool_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/bridge/tool"
)

type greeting struct {
	Who   string `json:"who" jsonschema:"whom to greet"`
	Again int    `json:"again,omitempty"`
}

func greeter() tool.Tool {
	return tool.New("door.greet", "Greets.", func(_ context.Context, _ tool.Call, g greeting) (string, error) {
		return "<" + g.Who + ">", nil
	})
}

func TestSchemaFollowsTheStruct(t *testing.T) {
	schema := string(greeter().Spec().Schema)
	assert.JSONEq(t, `{"type": "object", "required": ["who"], "additionalProperties": false, "properties": {
		"who": {"type": "string", "description": "whom to greet"}, "again": {"type": "integer"}}}`, schema)
	assert.Regexp(t, `"who":.*"again":`, schema, "a model fills fields in this order")
}

func TestCall(t *testing.T) {
	result, err := greeter().Call(t.Context(), tool.Call{Args: json.RawMessage(`{"who": "Ada"}`)})
	require.NoError(t, err)
	assert.Equal(t, `"<Ada>"`, string(result))

	for _, args := range []string{``, `null`, `{`, `[]`, `{"who": 1}`, `{"who": "Ada", "how": "warmly"}`} {
		_, err := greeter().Call(t.Context(), tool.Call{Args: json.RawMessage(args)})
		var failure *tool.Failure
		require.ErrorAs(t, err, &failure, args)
		assert.Contains(t, failure.Message, "door.greet")
	}
}

func TestABlankOptionalArgumentIsAbsent(t *testing.T) {
	for _, args := range []string{`{"who": "", "again": null}`, `{"who": "", "again": ""}`} {
		result, err := greeter().Call(t.Context(), tool.Call{Args: json.RawMessage(args)})
		require.NoError(t, err, args)
		assert.Equal(t, `"<>"`, string(result))
	}
	_, err := greeter().Call(t.Context(), tool.Call{Args: json.RawMessage(`{"who": null}`)})
	require.ErrorContains(t, err, "who")
}

func TestAToolWithoutArgumentsNeedsNone(t *testing.T) {
	ping := tool.New("ping", "", func(context.Context, tool.Call, struct{}) (bool, error) { return true, nil })
	_, err := ping.Call(t.Context(), tool.Call{})
	require.NoError(t, err)
}

func TestIdempotent(t *testing.T) {
	assert.False(t, greeter().Spec().Idempotent)
	assert.True(t, tool.Idempotent(greeter()).Spec().Idempotent)
}

func TestNamesAreSorted(t *testing.T) {
	assert.Equal(t, []string{"a", "b", "c"}, tool.Set{"c": nil, "a": nil, "b": nil}.Names())
}
