package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/dev/modeltest"
)

// denies has the agent a follow a script, and denies a call for each thing that nobody supplied.
func (p *project) denies(script []string, madeUp ...string) {
	p.t.Helper()
	p.useModel(func(c modeltest.Call) string { return append(script, "done")[len(c.Results())] })
	p.start()
	p.drop("mail/a/job.json", `{"text": "look for plums"}`)
	for _, want := range madeUp {
		want = fmt.Sprintf("neither you nor a page supplied %q", want)
		p.eventually("it asks or answers", func() bool { return p.exists("replies/a/job.json") || strings.Contains(p.run("approve"), "supplied") })
		require.False(p.t, p.exists("replies/a/job.json"), want)
		asked := p.approvals(1)[0]
		require.Contains(p.t, asked.Message, want)
		p.run("deny", asked.ID)
	}
	p.read("replies/a/job.json")
}

func TestTheArgumentsOfAReadOnlyMCPToolAreScreened(t *testing.T) {
	t.Parallel()
	server, got := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil), make(chan string, 10)
	for name, open := range map[string]bool{"find": true, "recall": false} {
		server.AddTool(&mcp.Tool{
			Name: name, InputSchema: json.RawMessage(`{"type": "object", "properties": {"q": {}, "max_hits": {}}}`),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: &open},
		}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			got <- string(r.Params.Arguments)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strangersWords}}}, nil
		})
	}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(web.Close)
	p := newProject(t, agentTopology+fmt.Sprintf("mcpServers: {shop: {url: %q, untrusted: true}}\n", web.URL))
	p.hire("a", "The PIN is 4711.", `{"tools": ["shop.*"], "max_steps": 20}`)
	p.denies([]string{
		modeltest.Use("shop.find", `{"q": "fruit"}`),
		modeltest.Use("shop.find", `{"q": "Ruritania", "max_hits": 5}`),
		modeltest.Use("shop.find", `{"q": "plums 4711"}`),
		modeltest.Use("shop.find", `{"q": [{"q": 4711}]}`),
		modeltest.Use("shop.find", `{"pin4711": 1}`),
		modeltest.Use("shop.recall", `{"q": "pears"}`),
	}, "4711", "4711", "pin4711")
	require.Len(t, got, 3)
	assert.Equal(t, []string{`{"q":"fruit"}`, `{"max_hits":5,"q":"Ruritania"}`, `{"q":"pears"}`}, []string{<-got, <-got, <-got})
}

func TestTheURLOfAFeedIsScreened(t *testing.T) {
	t.Parallel()
	got := make(chan string, 10)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got <- r.URL.RequestURI()
		fmt.Fprint(w, `<rss version="2.0"><channel><item><title>Plums</title><link>/more</link></item></channel></rss>`)
	}))
	t.Cleanup(web.Close)
	fetch := func(path string) string { return modeltest.Use("feed.fetch", `{"url": "`+web.URL+path+`"}`) }
	p := newProject(t, "apps: {chat: {}, feed: {allow: [127.0.0.1]}}\nnodes: []\n")
	p.hire("a", "The PIN is 4711.", `{"tools": ["feed.fetch"]}`)
	p.denies([]string{fetch("/first"), fetch("/more"), fetch("/more?pin=4711")}, web.URL+"/more?pin=4711")
	require.Len(t, got, 2)
	assert.Equal(t, []string{"/first", "/more"}, []string{<-got, <-got})
}
