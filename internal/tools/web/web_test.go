package web

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/base/webclient"
	"github.com/myelin/myelin/topology"
)

type args = map[string]any

func serve(t *testing.T, handle http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server
}

func call(t *testing.T, it tool.Tool, a args) (json.RawMessage, error) {
	text, err := json.Marshal(a)
	require.NoError(t, err)
	return it.Call(t.Context(), tool.Call{Key: "key-1", Args: text})
}

func result[T any](t *testing.T, it tool.Tool, a args) (out T) {
	t.Helper()
	text, err := call(t, it, a)
	require.NoError(t, err, a)
	require.NoError(t, json.Unmarshal(text, &out))
	return out
}

func failure(t *testing.T, it tool.Tool, a args) string {
	t.Helper()
	_, err := call(t, it, a)
	var failed *tool.Failure
	require.ErrorAs(t, err, &failed, a)
	return failed.Message
}

func fetcher(server *httptest.Server) tool.Tool {
	return Tools(topology.Web{Allow: []string{server.Listener.Addr().String()}})[0]
}

// Nothing here is dialled.
func TestTheAddressRule(t *testing.T) {
	permits := func(a allowed, host, addr string) bool {
		return webclient.Allowed(a).Permits(host, netip.AddrPortFrom(netip.MustParseAddr(addr), 80))
	}
	for _, addr := range strings.Fields(`127.0.0.2 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 0.1.2.3
		224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 ff02::1 fec0::1 ::ffff:10.0.0.1 ::10.0.0.1
		64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1`) {
		assert.False(t, permits(nil, "a.test", addr), addr)
	}
	for _, addr := range []string{"93.184.216.34", "172.32.0.1", "100.128.0.1", "2606:2800::1"} {
		assert.True(t, permits(nil, "a.test", addr), addr)
	}
	for entry, want := range map[string]bool{
		"NAS.test": true, "nas.test:80": true, "10.0.0.5": true, "10.0.0.5:80": true, "10.0.0.0/8": true,
		"nas.test:81": false, "test": false, "10.0.0.6": false, "10.0.0.5:81": false, "10.1.0.0/16": false, "": false, ":80": false,
	} {
		assert.Equal(t, want, permits(allowed{entry}, "nas.test", "10.0.0.5"), entry)
	}
	for _, entry := range []string{"::1", "[::1]", "[::1]:80", "::1/128"} {
		assert.True(t, permits(allowed{entry}, "a.test", "::1"), entry)
	}
}

func TestFetchRefusesWhatIsNotAllowed(t *testing.T) {
	var visits atomic.Int32
	private := serve(t, func(http.ResponseWriter, *http.Request) { visits.Add(1) })
	open := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, private.URL, http.StatusFound) })
	for _, u := range []string{private.URL, open.URL, strings.Replace(private.URL, "127.0.0.1", "localhost", 1)} {
		assert.Contains(t, failure(t, fetcher(open), args{"url": u}), "not a public address")
	}
	assert.Contains(t, failure(t, fetcher(open), args{"url": "file://" + t.TempDir()}), "https://")
	assert.Zero(t, visits.Load())
}

func TestFetch(t *testing.T) {
	pages := map[string][2]string{
		"/page": {"text/html; charset=utf-8", `<title> Tea &amp; cake </title><nav>Menu</nav>Advert<main><h1>Tea</h1><script>x()</script>
			<p>Steep <b>it</b>
			for <a href="/t">long</a>.<p hidden>unseen<ul><li>green<li>black</ul><pre>a` + "\n" + `  b</pre><table><tr><td>1<td>2<tr><td>3<td>4</table></main>`},
		"/gbk":   {"text/html", "<meta charset=gbk><p>\xd6\xd0\xce\xc4"},
		"/latin": {"text/plain; charset=iso-8859-1", "caf\xe9"},
		"/json":  {"application/json", "\ufeff{\"a\":  \"<é>\"}"},
		"/long":  {"text/plain", strings.Repeat("a", maxText) + "中文"},
		"/empty": {"text/html", ""},
		"/image": {"image/png", "x"},
		"/huge":  {"text/plain", strings.Repeat("a", maxBody+1)},
	}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if p, ok := pages[r.URL.Path]; ok {
			w.Header().Set("Content-Type", p[0])
			_, _ = io.WriteString(w, p[1])
		} else if to := map[string]string{"/moved": "/page", "/loop": "/loop"}[r.URL.Path]; to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		} else {
			http.NotFound(w, r)
		}
	})
	fetch, u := fetcher(server), server.URL
	assert.Equal(t, page{
		URL: u + "/page", Title: "Tea & cake", Untrusted: u,
		Text: "# Tea\n\nSteep it for long <" + u + "/t>.\n\n- green\n- black\n\na\n  b\n\n| 1 | 2\n| 3 | 4",
	}, result[page](t, fetch, args{"url": u + "/moved"}))
	for path, want := range map[string]string{"/gbk": "中文", "/latin": "café", "/json": `{"a":  "<é>"}`, "/empty": ""} {
		assert.Equal(t, want, result[page](t, fetch, args{"url": u + path}).Text)
	}
	assert.Contains(t, result[page](t, fetch, args{"url": u + "/long"}).Cut, "offset=6000")
	assert.Equal(t, "中文", result[page](t, fetch, args{"url": u + "/long", "offset": 6000}).Text)
	for path, why := range map[string]string{"/image": "image/png", "/huge": "4 MiB", "/loop": "redirects", "/gone": "404"} {
		assert.Contains(t, failure(t, fetch, args{"url": u + path}), why)
	}
	server.Close()
	assert.Contains(t, failure(t, fetch, args{"url": u}), "cannot fetch")
}

func TestSearch(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/searx/search", r.URL.Path)
		assert.Equal(t, "json", r.FormValue("format"))
		answer, ok := map[string]string{
			"茶 &x=1": `{"results":[{"title":"Tea","url":"https://a.test","content":"hot","score":1},{"title":"Two","content":null}]}`,
			"none":   `{"results":[],"unresponsive_engines":[]}`,
			"down":   `{"results":[],"unresponsive_engines":[["one","timeout"]]}`,
			"html":   `<html>`,
		}[r.FormValue("q")]
		if !ok {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, answer)
	})
	for _, base := range []string{"/searx", "/searx/", "/searx/search"} {
		search := Tools(topology.Web{Search: server.URL + base})[1]
		found := result[hits](t, search, args{"query": "茶 &x=1", "limit": 1})
		assert.Equal(t, []hit{{"Tea", "https://a.test", "hot"}}, found.Results)
		assert.NotEmpty(t, found.Untrusted)
		assert.Contains(t, found.Cut, "raise limit")
		assert.Empty(t, result[hits](t, search, args{"query": "none"}).Results)
		for query, why := range map[string]string{"off": "search.formats", "down": "did not answer;", "html": "list of results"} {
			assert.Contains(t, failure(t, search, args{"query": query}), why)
		}
	}
	assert.Contains(t, failure(t, Tools(topology.Web{})[1], args{"query": "a"}), "web.search in topology.yaml")
}
