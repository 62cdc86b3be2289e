package webhook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/myelin/myelin/bridge"
	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/base/retry"
	"github.com/myelin/myelin/internal/base/webclient"
	"github.com/myelin/myelin/internal/tools/transient"
)

const (
	maxBackoff    = 5 * time.Minute
	maxRetryAfter = time.Hour
)

type postArgs struct {
	To   string          `json:"to" jsonschema:"the name of a target"`
	Body json.RawMessage `json:"body" jsonschema:"the JSON to send"`
}

// A receipt, like an error, holds no words of the target's. They would be a
// stranger's, and might echo a secret.
type receipt struct {
	To     string `json:"to"`
	Status int    `json:"status"`
}

// An outage is a target's run of requests that were surely not delivered.
type outage struct {
	reason  string
	backoff time.Duration
	until   time.Time
}

func (a *app) post(ctx context.Context, c tool.Call, args postArgs) (receipt, error) {
	t, known := a.Targets[args.To]
	if !known {
		return receipt{}, tool.Failf("%.40q is not a target of webhook.post. %s", args.To, a.listTargets())
	}
	if a.outages[args.To].until.After(a.env.Clock.Now()) {
		return receipt{}, a.pending(args.To)
	}
	status, header, err := a.send(ctx, t, cmp.Or(c.Key, bridge.NewID()), args.Body)
	switch {
	case errors.Is(err, tool.ErrOutcomeUnknown):
		return receipt{}, fmt.Errorf("%w; see whether %s got it before you retry it", err, args.To)
	case errors.As(err, new(*tls.CertificateVerificationError)), errors.Is(err, http.ErrSchemeMismatch):
		return receipt{}, undelivered("nothing was posted to %s: %v; check its url and its certificate", args.To, err)
	case err != nil:
		return receipt{}, a.backOff(args.To, fmt.Sprintf("cannot be reached (%v)", err), "")
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
		return receipt{}, a.backOff(args.To, answered(status), header.Get("Retry-After"))
	}
	delete(a.outages, args.To)
	switch {
	case status/100 == 2:
		return receipt{args.To, status}, nil
	case status/100 == 3:
		return receipt{}, undelivered("the target %s %s, which is not followed; give it the new url", args.To, answered(status))
	case status == http.StatusGatewayTimeout: // as with a timeout here, the server may still be at work on it
		return receipt{}, undelivered("the target %s %s; see whether it got the post before you retry it", args.To, answered(status))
	case transient.Status(status) == tool.RetrySoon: // the repeat has the same Idempotency-Key
		return receipt{}, &tool.Failure{
			Message: fmt.Sprintf("the target %s %s", args.To, answered(status)),
			Retry:   tool.RetrySoon, RetryIn: webclient.RetryAfter(header.Get("Retry-After"), a.env.Clock.Now(), maxRetryAfter),
		}
	}
	return receipt{}, undelivered("the target %s %s; check the body, and its url, headers and secret", args.To, answered(status))
}

func undelivered(format string, args ...any) error {
	return &tool.Failure{Message: fmt.Sprintf(format, args...), Retry: tool.RetryByHand}
}

func answered(status int) string {
	return fmt.Sprintf("answered %d %s", status, cmp.Or(http.StatusText(status), "(no known status)"))
}

// send makes one request. Its error never holds the URL, which may be a secret.
func (a *app) send(ctx context.Context, t target, key string, body []byte) (int, http.Header, error) {
	// Once there is a connection, some of the request may have left.
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, t.URL, bytes.NewReader(body)) // check has passed the URL
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "myelin")
	for header, value := range t.Headers {
		request.Header.Set(header, value)
	}
	request.Header.Set("Idempotency-Key", key)
	t.give(request.Header, key, body, a.env.Clock.Now())

	// No KeepAlive: when a kept connection breaks, net/http repeats a request that has an Idempotency-Key.
	client := webclient.Rules{AnyAddress: true, Redirect: webclient.NoRedirects, Timeout: a.Timeout, TLSTimeout: a.Timeout}.Client()
	response, err := client.Do(request)
	if err == nil {
		_ = response.Body.Close() // the status says all that matters
		return response.StatusCode, response.Header, nil
	}
	withURL, _ := errors.AsType[*url.Error](err) // Do returns no other kind
	switch {
	case !connected.Load():
		return 0, nil, withURL.Err
	case withURL.Timeout():
		return 0, nil, fmt.Errorf("%w: the post was sent, and had no answer in %s", tool.ErrOutcomeUnknown, a.Timeout)
	}
	return 0, nil, fmt.Errorf("%w: the post was sent, and was cut off before a proper answer", tool.ErrOutcomeUnknown)
}

func (a *app) backOff(to, reason, retryAfter string) error {
	now, last := a.env.Clock.Now(), a.outages[to]
	if last.reason == "" {
		a.env.Log.Warn().Str("target", to).Msgf("a webhook's target %s; posts to it wait, and will be tried again", reason)
	}
	backoff := retry.Backoff{First: time.Second, Longest: maxBackoff}.Next(last.backoff)
	a.outages[to] = outage{reason, backoff, now.Add(max(backoff, webclient.RetryAfter(retryAfter, now, maxRetryAfter)))}
	return a.pending(to)
}

func (a *app) pending(to string) error {
	o := a.outages[to]
	return &tool.Pending{Down: true, RetryIn: o.until.Sub(a.env.Clock.Now()), Reason: fmt.Sprintf("the webhook target %s %s", to, o.reason)}
}
