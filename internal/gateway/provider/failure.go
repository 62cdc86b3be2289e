package provider

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"github.com/myelin/myelin/nodes/model"
)

const (
	firstRetry = 500 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// finish ends a call: it paces the next one, and keeps a caller's own
// cancellation from passing for a server that is down.
func (o *ollama) finish(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	unavailable, ok := errors.AsType[*model.Unavailable](err)
	if !ok {
		o.retryIn = 0
		return err
	}
	o.retryIn = min(max(2*o.retryIn, firstRetry), lastRetry)
	unavailable.RetryIn = o.retryIn
	if unavailable.NeedsPerson {
		// The cure may change which models there are.
		o.profile = nil
	}
	return err
}

// explain sorts the client's error by what the caller should do about it.
func (o *ollama) explain(err error, p profile) error {
	err = withoutURL(err)
	status, text := statusOf(err), err.Error()
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		return needsPerson("cannot trust Ollama at %s (%v); install its certificate, or correct %s", o.address, err, o.address.source)
	case status == http.StatusServiceUnavailable, status == http.StatusTooManyRequests:
		return &model.Unavailable{Reason: fmt.Sprintf(
			"Ollama at %s is busy (%v); if that lasts, restart `ollama serve`, or set %s to another server", o.address, err, o.address.source)}
	case isDown(err):
		return &model.Unavailable{Reason: fmt.Sprintf(
			"Ollama does not answer at %s (%v); install Ollama and start it with `ollama serve`, or set %s to where it runs", o.address, err, o.address.source)}
	case isDenied(status):
		return needsPerson("Ollama at %s denies access (%v); correct the user and password in %s, or run `ollama signin` for a cloud model", o.address, err, o.address.source)
	case isMissing(err):
		return o.missing(p.name)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		return o.notOllama(err)
	case mentions(text, "does not support chat"):
		return cannotChat(p.name)
	case mentions(text, "requires more system memory"):
		return needsPerson("Ollama at %s cannot load %s (%v); free some memory, lower `context`, or use a smaller model", o.address, p.name, err)
	case status == http.StatusBadRequest && mentions(text, "context length", "context size", "context window"):
		return tooLong(p)
	case status != 0 && mentions(text, "schema", "invalid format", "grammar"):
		return &model.Refused{Reason: fmt.Sprintf("Ollama cannot enforce this schema (%v); correct it or make it simpler", err)}
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge:
		return &model.Refused{Reason: fmt.Sprintf("Ollama at %s refuses the request to %s (%v); check the input, and the model's entry under `models`", o.address, p.name, err)}
	}
	return fmt.Errorf("%s failed: %w; see the log of Ollama at %s", p.name, err, o.address)
}

func (o *ollama) missing(name string) error {
	return needsPerson("Ollama at %s has no model %q; run `ollama pull %s`", o.address, name, name)
}

func (o *ollama) notOllama(err error) error {
	return needsPerson("the server at %s does not answer as Ollama does (%v); set %s to Ollama's address, without /v1 or /api",
		o.address, withoutURL(err), o.address.source)
}

func cannotChat(name string) error {
	return needsPerson("%s is not a chat model; run `ollama pull %s` and name that in MYELIN_MODEL or under `models`", name, Suggested)
}

func tooLong(p profile) error {
	cure := "raise `context` under `models`"
	if p.atLimit {
		cure = "use a model with a longer context"
	}
	return &model.Refused{Reason: fmt.Sprintf(
		"the prompt does not fit the context of %s, which is %d tokens; shorten or split the input, or %s", p.name, p.context, cure)}
}

func needsPerson(format string, args ...any) error {
	return &model.Unavailable{Reason: fmt.Sprintf(format, args...), NeedsPerson: true}
}

// withoutURL drops net/http's wrapper, which quotes the user name and the query.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

// statusOf is 0 for an error that has no HTTP status, such as one in mid-stream.
func statusOf(err error) int {
	failure, _ := errors.AsType[api.StatusError](err)
	return failure.StatusCode
}

func isDown(err error) bool {
	switch statusOf(err) {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	_, broken := errors.AsType[*linkError](err)
	return broken
}

func isDenied(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// isMissing tells a model that is not there from a route that is not.
func isMissing(err error) bool {
	failure, _ := errors.AsType[api.StatusError](err)
	return failure.StatusCode == http.StatusNotFound && mentions(failure.ErrorMessage, "model")
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
