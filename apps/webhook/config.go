package webhook

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

const minSecret = 8

// A route's name is part of a URL, of an event's type and of a file's name.
var validRoute = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,47}$`)

type config struct {
	Listen  string            `yaml:"listen" default:"127.0.0.1:8787" help:"the host and port of the routes"`
	Routes  map[string]route  `yaml:"routes" help:"by name; a POST to /NAME becomes the event webhook.NAME"`
	Targets map[string]target `yaml:"targets" help:"by name, where webhook.post may post"`
	MaxBody int64             `yaml:"max_body" default:"1MB" min:"1" unit:"bytes" help:"the largest body that a route takes"`
	Timeout time.Duration     `yaml:"timeout" default:"30s" help:"the time for a request to arrive, and for a target to answer"`
}

type route struct {
	proof
	IDHeader string `yaml:"id_header" help:"the header that names a delivery, so that a repeat makes no second event"`
	IDField  string `yaml:"id_field" help:"the field of the body that does so, such as event.id"`
}

type target struct {
	URL     string            `yaml:"url" required:"true" help:"where to post"`
	Headers map[string]string `yaml:"headers" help:"sent with each request"`
	proof
}

// check quotes no value that may hold a secret, as a URL or a header may.
func (c config) check() error {
	if len(c.Routes)+len(c.Targets) == 0 {
		return errors.New(`it has nothing to do; give it routes, such as {orders: {secret: "${ORDERS_SECRET}"}}, or targets`)
	}
	_, port, _ := net.SplitHostPort(c.Listen)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("listen %q is not a host and a port; write it like 127.0.0.1:8787", c.Listen)
	}
	if c.Timeout <= 0 {
		return errors.New("its timeout is zero; give one such as 30s")
	}
	for _, route := range slices.Sorted(maps.Keys(c.Routes)) {
		if !validRoute.MatchString(route) {
			return fmt.Errorf("%q cannot name a route; use up to 48 lower-case letters, digits, _ and -", route)
		}
		rt := c.Routes[route]
		if len(rt.secret()) < minSecret {
			return fmt.Errorf(`route %s needs a secret of %d characters or more, or anyone could call it; write secret: "${NAME}", and set NAME in .env`, route, minSecret)
		}
		if err := rt.check(); err != nil {
			return fmt.Errorf("route %s: %w", route, err)
		}
	}
	for _, to := range slices.Sorted(maps.Keys(c.Targets)) {
		if err := c.Targets[to].check(); err != nil {
			return fmt.Errorf("target %s: %w", to, err)
		}
	}
	return nil
}

func (rt route) check() error {
	switch {
	case rt.IDField != "" && slices.Contains(strings.Split(rt.IDField, "."), ""):
		return errors.New("its id_field has an empty part; write it like event.id")
	case rt.IDHeader == "":
	case rt.IDField != "":
		return errors.New("it has both id_header and id_field; keep the one that its sender fills")
	case rt.Signature == standard:
		return errors.New("a standard signature covers the delivery's id; leave id_header out")
	case strings.EqualFold(rt.IDHeader, cmp.Or(rt.Header, "Authorization")):
		return errors.New("its id_header is that of its secret or signature; name the header that differs for each delivery")
	case !httpguts.ValidHeaderFieldName(rt.IDHeader):
		return errors.New("its id_header is malformed; write the name alone, like X-Delivery-Id")
	}
	return rt.proof.check()
}

func (t target) check() error {
	if u, err := url.Parse(t.URL); err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("its url is not a web address; write it like https://example.com/hook")
	}
	for header, value := range t.Headers {
		if err := checkHeader(header, value); err != nil {
			return err
		}
	}
	return t.proof.check()
}

func (p proof) check() error {
	_, keyErr := p.key()
	switch {
	case p.secret() == "" && (p.Signature != "" || p.Header != ""):
		return errors.New("it has a signature or a header, and no secret for it; give it one")
	case keyErr != nil:
		return errors.New("a Standard Webhooks secret is whsec_ and then base64; copy it whole from the other side")
	case p.Signature != "" && p.Header != "" && schemes[p.Signature].headers[0].timestamp != "":
		return fmt.Errorf("a %s signature has fixed headers; leave header out", p.Signature)
	}
	return checkHeader(cmp.Or(p.Header, "Authorization"), p.secret())
}

func checkHeader(header, value string) error {
	if !httpguts.ValidHeaderFieldName(header) {
		return errors.New("a header's name is malformed; write the name alone, like X-Token")
	}
	if !httpguts.ValidHeaderFieldValue(value) {
		return fmt.Errorf("the secret or value for %s holds a line break or a control character; remove it", header)
	}
	return nil
}

func (c config) listTargets() string {
	if len(c.Targets) == 0 {
		return "There are no targets; add one under apps.webhook.targets."
	}
	return "The targets are: " + strings.Join(slices.Sorted(maps.Keys(c.Targets)), ", ") + "."
}
