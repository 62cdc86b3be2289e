package provider

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/myelin/myelin/nodes/model"
)

// statusOverloaded is Anthropic's own.
const statusOverloaded = 529

// remote is what the protocols of OpenAI and Anthropic share: a key, a context
// that only the server knows, and much the same failures.
type remote struct{ settings }

// named asks no server, since the provider's own is sure to refuse a call with no key.
func (r remote) named() (profile, error) {
	if r.official && r.key == "" {
		return profile{}, needsPerson("%s has no key for %s; set %s, or `api_key` under `models`", r.model, r.address, serviceOf(r.provider).keyVariable)
	}
	return profile{name: r.model, context: r.context}, nil
}

func (r remote) explain(err error, p profile, tokens int64) error {
	if _, ok := errors.AsType[*model.Refused](err); ok {
		return err
	}
	err = withoutURL(err)
	failure := failureOf(err)
	status, text := failure.status, failure.code+" "+failure.message
	switch {
	case isUntrusted(err):
		return needsPerson("cannot trust the server at %s (%v); install its certificate, or correct `url`", r.address, err)
	case status == http.StatusPaymentRequired, mentions(text, "insufficient_quota", "credit balance", "billing_", "api usage limits"):
		return needsPerson("the account at %s has no credit left (%v); add some or raise its limit, or use another model", r.address, err)
	case isDenied(status):
		return needsPerson("the server at %s refuses the key (%v); correct %s", r.address, err, r.keySource())
	case status == http.StatusTooManyRequests && mentions(text, "request too large"):
		return refused("the request to %s is more than the account may send in a minute (%v); shorten the input, or raise the account's limit", p.name, err)
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable, status == statusOverloaded:
		return waiting(err, "the server at %s is busy (%v); if that lasts, lower `parallel` or name a `fallback`", r.address, err)
	case isDown(err), status == http.StatusRequestTimeout:
		return waiting(err, "the server at %s does not answer (%v); check the network and that it runs, or correct `url`", r.address, err)
	case isMissing(err), mentions(text, "model_not_found", "model not exist"):
		return needsPerson("the server at %s has no model %q (%v); correct `model` under `models`", r.address, p.name, err)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, isRedirect(status):
		return needsPerson("the server at %s does not answer as %s does (%v); set `url` to the base of its API, such as %s",
			r.address, r.provider, err, serviceOf(r.provider).url)
	case isTooLong(err), status == http.StatusRequestEntityTooLarge:
		limit := ""
		if p.context > 0 {
			limit = fmt.Sprintf(", which is set as %d tokens", p.context)
		}
		return refused("the prompt does not fit the context of %s%s (%v); shorten or split the input, which has about %d tokens, or use a model with a longer context",
			p.name, limit, err, tokens)
	case isInvalid(status):
		return refused("the server at %s refuses the request to %s (%v); check the input, and the model's entry under `models`", r.address, p.name, err)
	}
	return fmt.Errorf("%s failed: %w; if that lasts, see the log or the status page of %s", p.name, err, r.address)
}

func (r remote) keySource() string {
	if r.official {
		return serviceOf(r.provider).keyVariable + ", or `api_key` under `models`"
	}
	return "`api_key` under `models`"
}

// inStream gives a failure that came after a 200 the status that it would have had.
func inStream(code, message string) statusError {
	status := http.StatusInternalServerError
	switch {
	case mentions(code, "overloaded", "unavailable"):
		status = http.StatusServiceUnavailable
	case mentions(code, "rate_limit"):
		status = http.StatusTooManyRequests
	case mentions(code, "invalid_request", "badrequest"):
		status = http.StatusBadRequest
	}
	return statusError{status: status, code: code, message: message}
}
