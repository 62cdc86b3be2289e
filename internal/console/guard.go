package console

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// An access says what a route asks of its caller, beyond a right Host and Origin.
type access int

const (
	byToken access = iota
	// byCookie is for the page's own files, which a browser fetches with no header.
	// Cookies reach every port of a host, so this one opens nothing else.
	byCookie
	public
)

// A guard decides who is answered.
type guard struct {
	// token is a hash, so that the time of a comparison does not tell its length.
	token  [sha256.Size]byte
	cookie http.Cookie
	hosts  []string
}

func newGuard(token, hosts string) guard {
	derive := func(purpose string) string {
		mac := hmac.New(sha256.New, []byte(token))
		mac.Write([]byte(purpose))
		return hex.EncodeToString(mac.Sum(nil))
	}
	return guard{
		token: sha256.Sum256([]byte(token)),
		// Each token has a name of its own, so that two projects on one host stay signed in.
		cookie: http.Cookie{Name: "myelin-" + derive("name")[:8], Value: derive("page"), Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode},
		hosts:  strings.Fields(strings.ToLower(strings.ReplaceAll(hosts, ",", " "))),
	}
}

// checkPlace stops a foreign page from using a browser as its way in, whether by
// a request of its own or by pointing its name at this machine.
func (g guard) checkPlace(r *http.Request) error {
	name := hostname(r.Host)
	if name != "localhost" && !net.ParseIP(name).IsLoopback() && !slices.ContainsFunc(g.hosts, func(h string) bool { return hostname(h) == name }) {
		return fail(http.StatusForbidden, "this console does not answer to the host %.100q; if that is its name, add it to MYELIN_HOSTS", r.Host)
	}
	for _, origin := range r.Header.Values("Origin") {
		u, err := url.Parse(strings.ToLower(origin))
		// hosts[0] is the listen address's, whose port 80 is someone else's.
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || !strings.EqualFold(u.Host, r.Host) && !slices.Contains(g.hosts[1:], u.Host) {
			return fail(http.StatusForbidden, "a page from %.100q may not use this console; if that is its proxy, add the name to MYELIN_HOSTS", origin)
		}
	}
	return nil
}

func hostname(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.ToLower(strings.Trim(host, "[]"))
}

func (g guard) admits(r *http.Request, needs access) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	if needs == public || strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(given[:], g.token[:]) == 1 {
		return true
	}
	cookie, err := r.Cookie(g.cookie.Name)
	return needs == byCookie && err == nil && subtle.ConstantTimeCompare([]byte(cookie.Value), []byte(g.cookie.Value)) == 1
}
