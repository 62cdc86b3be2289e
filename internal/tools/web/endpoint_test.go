package web

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/agentdir"
)

const testToken = "made/up+s3cr3t"

func api(base, token string) tool.Tool {
	list := []agentdir.Endpoint{{Name: "shop", URL: base + "/v1", TokenEnv: "SHOP_TOKEN"}}
	return Endpoints(list, func(name string) (string, bool) { return token, name == "SHOP_TOKEN" && token != "" })[0]
}

func TestEndpointSendsTheRequest(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer "+testToken, r.Header.Get("Authorization"))
		assert.Equal(t, "key-1", r.Header.Get("Idempotency-Key"))
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s %s", r.Method, r.RequestURI, body)
	})
	shop := api(server.URL, testToken)
	assert.Equal(t, "api.shop", shop.Spec().Name)
	assert.True(t, shop.Spec().Outward())
	for want, a := range map[string]args{
		"GET /v1 ":               nil,
		"DELETE /v1/a%2Fb/ ":     {"method": "delete", "path": "a%2Fb/"},
		`POST /v1/items {"n":1}`: {"path": "/items", "body": args{"n": 1}},
		"GET /v1/a?l=1&l=b&n=12345678&p=2&q=x%26y ": {"path": "a?p=2", "query": args{"q": "x&y", "n": 12345678, "l": []any{1, "b"}}},
	} {
		assert.Equal(t, reply{Status: 200, Body: want, Untrusted: "api.shop"}, result[reply](t, shop, a))
	}
	assert.Contains(t, failure(t, shop, args{"method": "TRACE"}), "one of GET")
	assert.Contains(t, failure(t, api(server.URL, ""), nil), "set SHOP_TOKEN")
}

func TestEndpointStaysUnderItsURL(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("another server was asked") })
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Contains(t, []string{"/v1/go", "/v1/here"}, r.URL.Path)
		if to := r.FormValue("to"); to != "" {
			w.Header().Set("Location", to)
			w.WriteHeader(http.StatusFound)
		}
	})
	shop := api(server.URL, testToken)
	for _, path := range []string{"..", "a/../../x", "%2e%2e/x", "%252E%252E/x", "..%2fx", `..\x`, "..;/x", other.URL, other.URL[len("http:"):]} {
		assert.Contains(t, failure(t, shop, args{"path": path}), "not under the endpoint")
	}
	for _, to := range []string{other.URL + "/v1", "/admin", "/v10", "/v1/%2e%2e/x"} {
		assert.Contains(t, failure(t, shop, args{"path": "go", "query": args{"to": to}}), "not followed")
	}
	assert.Equal(t, 200, result[reply](t, shop, args{"path": "go?to=/v1/here"}).Status)
	assert.Contains(t, failure(t, shop, args{"path": "go?to=/v1/here", "method": "POST"}), "not followed")
}

func TestAnEchoedTokenIsHidden(t *testing.T) {
	echoes := map[string]string{
		"plain": testToken, "json": `{"t":"\u006dade\/up+s3cr3t"}`, "url": url.QueryEscape(testToken), "error": "bad " + testToken,
		"edge": strings.Repeat("x", maxText-len(testToken)+1) + testToken + " and more words",
	}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/error" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, echoes[strings.TrimPrefix(r.URL.Path, "/v1/")])
	})
	shop := api(server.URL, testToken)
	for path := range echoes {
		out, err := call(t, shop, args{"path": path})
		assert.Equal(t, path == "error", err != nil)
		assert.Contains(t, fmt.Sprint(string(out), err), "[token]", path)
		assert.NotContains(t, fmt.Sprint(string(out), err, shop.Spec()), "s3cr", path)
	}
	assert.Equal(t, args{"t": "[token]"}, result[reply](t, shop, args{"path": "json"}).Body)
	assert.NotEmpty(t, result[reply](t, shop, args{"path": "edge"}).Cut)
}

func TestARequestThatIsCutOff(t *testing.T) {
	var posts atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
		}
		switch r.URL.Path {
		case "/v1/early":
			panic(http.ErrAbortHandler)
		case "/v1/late":
			w.Header().Set("Content-Length", "9")
		}
	})
	shop := api(server.URL, testToken)
	for _, path := range []string{"early", "late"} {
		result[reply](t, shop, nil) // would leave a connection to reuse
		_, err := call(t, shop, args{"path": path, "body": 1})
		require.ErrorIs(t, err, tool.ErrOutcomeUnknown)
		assert.Contains(t, failure(t, shop, args{"path": path}), "cannot reach")
	}
	assert.EqualValues(t, 2, posts.Load(), "nothing is sent twice")
	server.Close()
	assert.Contains(t, failure(t, shop, args{"body": 1}), "cannot reach")
}
