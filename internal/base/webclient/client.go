package webclient

import (
	"net"
	"net/http"
	"time"
)

// Rules say where a client may go, and how long it waits. A time of 0 is no limit.
type Rules struct {
	// AnyAddress is for a server that the owner named, which may be private or
	// behind a proxy. Without it, a client reaches only what is public or Allowed,
	// and uses no proxy, since the address rule would judge only the proxy.
	AnyAddress bool
	Allowed    Allowed
	// Redirect is the client's CheckRedirect.
	Redirect func(next *http.Request, via []*http.Request) error
	// Timeout bounds a whole request. DialTimeout applies with AnyAddress.
	Timeout, DialTimeout, TLSTimeout time.Duration
	// KeepAlive keeps connections for later requests. An idle one costs memory,
	// and net/http may send a request again when a reused one breaks.
	KeepAlive bool
	OnlyHTTP1 bool
}

// Client returns a client that keeps the rules. It opens nothing.
func (r Rules) Client() *http.Client { return r.ClientOver(r.Transport()) }

// ClientOver is [Rules.Client] for a caller that wraps [Rules.Transport] in its own.
func (r Rules) ClientOver(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: redirectCheck{transport}, CheckRedirect: r.Redirect, Timeout: r.Timeout}
}

// Transport returns the part of a client that connects.
func (r Rules) Transport() *http.Transport {
	t := &http.Transport{
		DialContext:            r.Allowed.Dial,
		TLSHandshakeTimeout:    r.TLSTimeout,
		DisableKeepAlives:      !r.KeepAlive,
		IdleConnTimeout:        90 * time.Second,
		ForceAttemptHTTP2:      !r.OnlyHTTP1,
		MaxResponseHeaderBytes: 256 << 10,
	}
	if r.AnyAddress {
		t.Proxy, t.DialContext = Proxy, (&net.Dialer{Timeout: r.DialTimeout}).DialContext
	}
	return t
}
