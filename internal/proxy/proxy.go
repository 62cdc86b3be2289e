// Package proxy chooses a request's proxy. It knows nothing of who makes the request.
package proxy

import (
	"net/http"
	"net/url"

	"golang.org/x/net/http/httpproxy"
)

// FromEnvironment is [http.ProxyFromEnvironment] for the variables as they are now.
// That reads them only once, and the MCP library has it do so before .env is read.
func FromEnvironment(r *http.Request) (*url.URL, error) {
	return httpproxy.FromEnvironment().ProxyFunc()(r.URL)
}
