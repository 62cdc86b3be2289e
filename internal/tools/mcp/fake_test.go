package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/tools/mcp"
	"github.com/myelin/myelin/topology"
)

// TestMain makes the test binary a server too. It fails while its folder holds "broken".
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "serve" {
		os.Exit(m.Run())
	}
	if err := os.Rename("broken", "tried"); err == nil {
		fmt.Fprintln(os.Stderr, "the key", os.Getenv("API_KEY"), "is wrong")
		os.Exit(2)
	}
	fmt.Println("Server is running")
	s := fake(func() { os.Exit(3) }, strings.Fields(os.Getenv("VERSION"))...)
	_ = s.Run(context.Background(), &sdk.IOTransport{Reader: strictInput{os.Stdin, os.Getenv("VERSION") == "2024-11-05"}, Writer: os.Stdout})
}

// A strictInput that is old ends at server/discover, as _receive_loop does in
// mcp/shared/session.py of Python's mcp 1.6.0.
type strictInput struct {
	io.ReadCloser
	old bool
}

func (s strictInput) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if s.old && strings.Contains(string(p[:n]), "server/discover") {
		return 0, io.EOF
	}
	return n, err
}

func said(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

// fakeSchema has its keys in no sorted order.
const fakeSchema = `{"type":"object","properties":{"text":{"type":"string"},"count":{"type":"integer","maximum":9007199254740993}}}`

// fake checks no arguments, and lists two tools a page. die cuts a call off.
func fake(die func(), versions ...string) *sdk.Server {
	s := sdk.NewServer(&sdk.Implementation{Name: "fake"}, &sdk.ServerOptions{PageSize: 2, SupportedProtocolVersions: versions})
	// A server with no older version refuses initialize: see the compatibility matrix in
	// basic/versioning of the specification of 2026-07-28.
	s.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, r sdk.Request) (sdk.Result, error) {
			if method == "initialize" && len(versions) == 1 && versions[0] >= "2026-07-28" {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "only " + versions[0] + " is supported"}
			}
			return next(ctx, method, r)
		}
	})
	schema := json.RawMessage(fakeSchema)
	add := func(name string, hints sdk.ToolAnnotations, run func(text string) *sdk.CallToolResult) {
		s.AddTool(&sdk.Tool{Name: name, Description: "Does " + name, InputSchema: schema, Annotations: &hints},
			func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				var args struct{ Text string }
				_ = json.Unmarshal(r.Params.Arguments, &args)
				if result := run(args.Text); result != nil {
					return result, nil
				}
				return nil, fmt.Errorf("no answer to %s", args.Text)
			})
	}
	var none sdk.ToolAnnotations
	crash := func(string) *sdk.CallToolResult { die(); return said("") }
	add("echo", sdk.ToolAnnotations{ReadOnlyHint: true}, said)
	add("env", none, func(name string) *sdk.CallToolResult { return said(os.Getenv(name)) })
	add("pay", none, crash)
	add("set", sdk.ToolAnnotations{IdempotentHint: true}, crash)
	add("refuse", none, func(string) *sdk.CallToolResult { return nil })
	add("fail", none, func(text string) *sdk.CallToolResult {
		result := said(text)
		result.IsError = true
		return result
	})
	add("data", none, func(text string) *sdk.CallToolResult {
		result := said(text)
		result.StructuredContent = json.RawMessage(text)
		return result
	})
	add("draw", none, func(text string) *sdk.CallToolResult {
		result := said(text)
		result.Content = append(result.Content, &sdk.ImageContent{MIMEType: "image/png", Data: make([]byte, 300)})
		return result
	})
	add("drop", none, func(name string) *sdk.CallToolResult { s.RemoveTools(name); return said("") })
	return s
}

func program(t *testing.T) topology.MCPServer {
	self, err := os.Executable()
	require.NoError(t, err)
	return topology.MCPServer{Command: self, Args: []string{"serve"}}
}

func open(t *testing.T, config topology.MCPServer, o mcp.Options) *mcp.Server {
	s := mcp.New("shop", config, o)
	t.Cleanup(s.Close)
	return s
}

func tools(t *testing.T, s *mcp.Server) tool.Set {
	t.Helper()
	set, err := s.Tools(t.Context())
	require.NoError(t, err)
	return set
}

func call(t *testing.T, set tool.Set, name string, text any) (string, error) {
	t.Helper()
	require.Contains(t, set, "shop."+name)
	args, err := json.Marshal(map[string]any{"text": text})
	require.NoError(t, err)
	result, err := set["shop."+name].Call(t.Context(), tool.Call{Args: args})
	return string(result), err
}

func gives(t *testing.T, want string, set tool.Set, name, text string) {
	t.Helper()
	result, err := call(t, set, name, text)
	require.NoError(t, err)
	require.Equal(t, want, result)
}

func requireDown(t *testing.T, err error, cause string) {
	t.Helper()
	var pending *tool.Pending
	require.ErrorAs(t, err, &pending)
	require.True(t, pending.Down)
	require.Positive(t, pending.RetryIn)
	require.Contains(t, pending.Reason, cause)
}
