// Package webclient makes Myelin's HTTP clients, and holds which addresses they may
// reach, their proxy, their redirects and Retry-After. It must not know who makes
// a request, nor where the owner keeps the list of allowed hosts.
package webclient

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Allowed lists the private hosts that a URL may reach when a model or a stranger
// chose it: names or addresses, each with or without a port, and CIDR blocks.
type Allowed []string

// Dial judges each address as the socket is about to connect to it, so neither
// a redirect nor a name that changes its address gets round the rule.
func (a Allowed) Dial(ctx context.Context, network, target string) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(target)
	dialer := net.Dialer{Timeout: 30 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil || !a.Permits(host, to) {
			return &Refusal{address}
		}
		return nil
	}}
	return dialer.DialContext(ctx, network, target)
}

// A Refusal is the error of an address that is neither public nor allowed.
type Refusal struct{ address string }

func (r *Refusal) Error() string { return r.address + " is not a public address" }

// Permits reports whether an address, found under the name host, may be dialled.
func (a Allowed) Permits(host string, to netip.AddrPort) bool {
	addr := to.Addr().WithZone("")
	return public(addr) || slices.ContainsFunc(a, func(entry string) bool {
		entry = strings.TrimSpace(entry)
		if block, err := netip.ParsePrefix(entry); err == nil {
			return block.Contains(addr.Unmap())
		}
		if name, port, err := net.SplitHostPort(entry); err == nil {
			if port != strconv.Itoa(int(to.Port())) {
				return false
			}
			entry = name
		}
		if one, err := netip.ParseAddr(strings.Trim(entry, "[]")); err == nil {
			return one.WithZone("").Unmap() == addr.Unmap()
		}
		return entry != "" && strings.EqualFold(strings.TrimSuffix(entry, "."), strings.TrimSuffix(host, "."))
	})
}

func public(addr netip.Addr) bool {
	within := func(blocks ...string) bool {
		return slices.ContainsFunc(blocks, func(block string) bool { return netip.MustParsePrefix(block).Contains(addr) })
	}
	if addr.Is6() {
		// Mapped and NAT64 forms lie outside 2000::/3. Teredo and 6to4 wrap an IPv4 address inside it.
		return within("2000::/3") && !within("2001::/23", "2002::/16", "2001:db8::/32", "3fff::/20")
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !within(
		"0.0.0.0/8", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", // reserved
		"100.64.0.0/10",                                     // carrier-grade NAT
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", // for documentation
	)
}
