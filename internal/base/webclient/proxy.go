package webclient

import (
	"net/http"
	"net/url"

	"golang.org/x/net/http/httpproxy"
)

// Proxy is [http.ProxyFromEnvironment] for the variables as they are now.
// That reads them only once, and the MCP library has it do so before .env is read.
func Proxy(r *http.Request) (*url.URL, error) {
	return httpproxy.FromEnvironment().ProxyFunc()(r.URL)
}
