package provider

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// An address is where a server listens. It prints without its credentials.
type address struct {
	url *url.URL
	// source is the setting that changes the address.
	source string
}

// parseAddress takes the forms that Ollama takes in OLLAMA_HOST. Ollama's own
// parser reads only the process's environment, and knows no credentials.
func parseAddress(text, source string) (address, error) {
	// The text is left out because it may hold a password.
	invalid := fmt.Errorf("%s is not a server's address; write HOST, HOST:PORT or http://HOST:PORT, and percent-encode any password", source)

	scheme, rest, hasScheme := strings.Cut(strings.TrimSpace(text), "://")
	port := map[string]string{"http": "80", "https": "443"}[strings.ToLower(scheme)]
	if !hasScheme {
		scheme, rest, port = "http", scheme, "11434"
		if u, err := url.Parse("//" + rest); err == nil && strings.EqualFold(u.Hostname(), cloudHost) {
			scheme, port = "https", "443"
		}
	}
	if ip, err := netip.ParseAddr(rest); err == nil && ip.Is6() {
		rest = "[" + rest + "]"
	}
	u, err := url.Parse(scheme + "://" + rest)
	// An @ after the host is the end of a password that a stray / ? or # cut in two.
	if err != nil || port == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return address{}, invalid
	}
	port = cmp.Or(u.Port(), port)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return address{}, invalid
	}

	// One variable serves both sides, so "every interface" means this machine.
	host := strings.ToLower(u.Hostname())
	switch host {
	case "", "0.0.0.0":
		host = "127.0.0.1"
	case "::":
		host = "::1"
	}
	u.Host = net.JoinHostPort(host, port)
	u.Path = strings.TrimRight(u.Path, "/")
	return address{url: u, source: source}, nil
}

func (a address) String() string {
	return a.url.Scheme + "://" + a.url.Host + a.url.Path
}

// server is the same for the usual spellings of one server.
func (a address) server() string {
	host := a.url.Hostname()
	if host == "127.0.0.1" || host == "::1" {
		host = "localhost"
	}
	return net.JoinHostPort(host, a.url.Port()) + strings.TrimSuffix(a.url.Path, "/v1")
}

// base is what routes are appended to, so the transport adds the query.
func (a address) base() string {
	u := *a.url
	u.RawQuery, u.Fragment = "", ""
	if u.Scheme == "https" {
		u.Host = strings.TrimSuffix(u.Host, ":443")
	}
	return u.String()
}
