package e2e_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	hookSecret    = "open-sesame"
	hookListening = "listening for webhooks"
	hookTopology  = `
apps:
  webhook:
    listen: "${HOOK_ADDRESS}"
    routes: {orders: {secret: "${HOOK_SECRET}"}}
    targets: {shop: {url: "${HOOK_TARGET}"}}
nodes:
  - {id: executor, type: executor}
  - id: relay
    type: call
    watch: inbox/event_webhook.*.json
    config: {tool: webhook.post, unattended: true, args: {to: shop, body: {order: "{{.doc.payload.body.order}}"}}}
`
)

// hookProject's port is held by occupant, until the test closes that.
func hookProject(t *testing.T, target http.HandlerFunc) (p *project, occupant *httptest.Server) {
	t.Helper()
	shop, occupant := httptest.NewServer(target), httptest.NewServer(nil)
	t.Cleanup(shop.Close)
	t.Cleanup(occupant.Close)
	p = newProject(t, hookTopology)
	p.setenv("HOOK_ADDRESS", occupant.Listener.Addr().String())
	p.setenv("HOOK_SECRET", hookSecret)
	p.setenv("HOOK_TARGET", shop.URL)
	return p, occupant
}

func deliverHook(t *testing.T, url, id string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(`{"order": "`+id+`", "channel": "chat"}`))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+hookSecret)
	request.Header.Set("Idempotency-Key", id)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode
}

func TestAWebhookOutlastsAKillWithTheCoreDown(t *testing.T) {
	t.Parallel()
	var posts atomic.Int32
	p, port := hookProject(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.JSONEq(t, `{"order": "7"}`, string(body))
		if posts.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	port.Close()
	app := p.startIn("app")
	app.awaitLog(hookListening)
	require.Equal(t, http.StatusAccepted, deliverHook(t, port.URL+"/orders", "7"))
	app.kill()
	assert.Empty(t, p.files("inbox"))

	core := p.startIn("core")
	p.eventually("the event is in", func() bool { return len(p.files("inbox")) == 1 })
	app = p.startIn("app")
	app.awaitLog(hookListening)
	require.Equal(t, http.StatusAccepted, deliverHook(t, port.URL+"/orders", "7"))
	p.eventually("it is relayed", func() bool { return len(p.files("results")) == 1 })
	core.stop()
	app.stop()
	p.finish()

	require.Len(t, p.files("inbox"), 1)
	event := p.doc(p.files("inbox")[0])
	assert.Subset(t, event, map[string]any{"type": "webhook.orders", "source": "webhook", "session_id": ""})
	assert.NotContains(t, event["payload"], "channel")
	assert.Equal(t, "done", p.doc(p.files("results")[0])["status"])
	assert.EqualValues(t, 2, posts.Load())
	assert.NotContains(t, app.stderr.String()+core.stderr.String()+p.read(p.files("inbox")[0]), hookSecret)
}

func TestWebhooksWaitForTheirPortAndOutlastAReload(t *testing.T) {
	t.Parallel()
	p, port := hookProject(t, func(http.ResponseWriter, *http.Request) {})
	myelin := p.start()
	myelin.awaitLog("cannot take webhooks")
	port.Close()
	myelin.awaitLog(hookListening)
	p.rewire("orders:", "refunds:")
	p.eventually("it listens again", func() bool { return strings.Count(myelin.stderr.String(), hookListening) == 2 })
	assert.Equal(t, http.StatusNotFound, deliverHook(t, port.URL+"/orders", "1"))
	assert.Equal(t, http.StatusAccepted, deliverHook(t, port.URL+"/refunds", "1"))
	p.eventually("it is relayed", func() bool { return len(p.files("results")) == 1 })
	assert.Equal(t, 1, strings.Count(myelin.stderr.String(), "cannot take webhooks"))
}

func TestAWebhookPostCutOffByAKillIsNotRepeated(t *testing.T) {
	t.Parallel()
	var posts atomic.Int32
	p, port := hookProject(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		posts.Add(1)
		<-r.Context().Done()
	})
	port.Close()
	p.drop("actions/action_1.json", `{"command": "webhook.post", "kwargs": {"to": "shop", "body": {}}}`)
	myelin := p.start()
	p.eventually("the post arrives", func() bool { return posts.Load() == 1 })
	myelin.kill()
	p.start()
	assert.Contains(t, p.doc("errors/executor/error_1.json")["error"], "outcome unknown")
	assert.EqualValues(t, 1, posts.Load())
}
