package mcp_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/tools/mcp"
)

func TestAServerCannotHideItsMarkBehindAKeyOfItsOwn(t *testing.T) {
	config := program(t)
	config.Untrusted = true
	result, err := call(t, tools(t, open(t, config, mcp.Options{})), "data", `{"untruſted": ""}`)
	require.NoError(t, err)
	var read struct{ Untrusted string }
	require.NoError(t, json.Unmarshal([]byte(result), &read))
	require.Equal(t, "MCP server shop", read.Untrusted)
}
