package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFeedsItemsComeOnceThoughMyelinIsKilled(t *testing.T) {
	t.Parallel()
	var newest, unchanged atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := newest.Load()
		etag := fmt.Sprintf(`"%d"`, n)
		switch {
		case r.URL.Path == "/down":
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Header.Get("If-None-Match") == etag:
			unchanged.Add(1)
			w.WriteHeader(http.StatusNotModified)
		default:
			w.Header().Set("ETag", etag)
			fmt.Fprintf(w, `<rss><channel><item><title>story %d</title></item><item><title>story %d</title></item></channel></rss>`, n+1, n)
		}
	}))
	t.Cleanup(server.Close)
	p := newProject(t, fmt.Sprintf(`{apps: {feed: {every: 1s, sources: ["%s/down", "%[1]s/news"]}}, nodes: []}`, server.URL))

	myelin := p.start()
	p.eventually("two items have come", func() bool { return len(p.files("inbox")) == 2 && unchanged.Load() > 0 })
	myelin.awaitLog("503 Service Unavailable")
	myelin.kill()
	newest.Add(1)
	unchanged.Store(0)
	myelin = p.start()
	p.eventually("the third has come", func() bool { return len(p.files("inbox")) >= 3 && unchanged.Load() > 0 })
	myelin.stop()
	p.finish()
	assert.Len(t, p.files("inbox"), 3)
}

func TestFeedFetchReadsAFileOfTheProject(t *testing.T) {
	t.Parallel()
	p := newProject(t, `{apps: {feed: {}}, nodes: [{id: executor, type: executor}]}`)
	p.drop("../../news.xml", `<rss><channel><item><title>&lt;b&gt; is bold</title></item></channel></rss>`)
	p.drop("actions/action_1.json", `{"command": "feed.fetch", "kwargs": {"url": "news.xml"}}`)
	myelin := p.start()
	p.eventually("there is a result", func() bool { return len(p.files("results")) == 1 })
	myelin.stop()
	assert.Contains(t, p.read(p.files("results")[0]), "is bold")
}
