package web

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/topology"
)

func TestARedirectThatIsNoURLIsNotRepeated(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", "/100%/moved"+r.URL.RequestURI())
		w.WriteHeader(http.StatusFound)
	})
	private := server.URL + "/hush?key=hush"
	for _, message := range []string{
		failure(t, fetcher(server), args{"url": private}),
		failure(t, Tools(topology.Web{Search: private})[1], args{"query": "plums"}),
		failure(t, Endpoints([]agentdir.Endpoint{{Name: "shop", URL: private}}, nil)[0], args{}),
	} {
		assert.Contains(t, message, "redirects to an address that is not valid")
		assert.NotContains(t, message, "hush")
	}
}
