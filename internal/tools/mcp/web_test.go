package mcp_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/tools/mcp"
	"github.com/myelin/myelin/topology"
)

func TestARedirectThatIsNoURLIsNotRepeated(t *testing.T) {
	web := listen(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", "/100%/moved"+r.URL.RequestURI())
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	_, err := open(t, topology.MCPServer{URL: web.URL + "/mcp?key=hush"}, mcp.Options{}).Tools(t.Context())
	requireDown(t, err, "redirects to an address that is not valid")
	require.NotContains(t, err.Error(), "hush")
}

func TestAReplyOverHTTPIsBounded(t *testing.T) {
	server := fake(nil)
	sdk.AddTool(server, &sdk.Tool{Name: "long"}, func(context.Context, *sdk.CallToolRequest, map[string]any) (*sdk.CallToolResult, any, error) {
		return said(strings.Repeat("x", sdk.DefaultMaxEventSize)), nil, nil
	})
	whole := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{JSONResponse: true})
	set := tools(t, open(t, topology.MCPServer{URL: listen(t, whole.ServeHTTP).URL}, mcp.Options{}))
	_, err := call(t, set, "long", "")
	require.ErrorContains(t, err, "a reply of over 16 MiB")
}
