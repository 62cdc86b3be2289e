package provider

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/myelin/myelin/nodes/model"
)

func (o *ollama) explain(err error, p profile, tokens int64) error {
	if _, ok := errors.AsType[*model.Refused](err); ok {
		return err
	}
	err = withoutURL(err)
	status, text := statusOf(err), err.Error()
	switch {
	case isUntrusted(err):
		return needsPerson("cannot trust Ollama at %s (%v); install its certificate, or correct %s", o.address, err, o.address.source)
	case status == http.StatusServiceUnavailable, status == http.StatusTooManyRequests:
		return waiting(err,
			"Ollama at %s is busy (%v); if that lasts, restart `ollama serve`, or set %s to another server", o.address, err, o.address.source)
	case isDown(err):
		return waiting(err,
			"Ollama does not answer at %s (%v); install Ollama and start it with `ollama serve`, or set %s to where it runs", o.address, err, o.address.source)
	case isDenied(status):
		return needsPerson("Ollama at %s denies access (%v); correct `api_key` or the user and password in %s, or run `ollama signin` for a cloud model", o.address, err, o.address.source)
	case isMissing(err):
		return o.missing(p.name)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, isRedirect(status):
		return o.notOllama(err)
	case mentions(text, "does not support chat"):
		return cannotChat(p.name)
	case mentions(text, "requires more system memory"):
		return needsPerson("Ollama at %s cannot load %s (%v); free some memory, lower `context`, or use a smaller model", o.address, p.name, err)
	case status == http.StatusBadRequest && mentions(text, "context length", "context size", "context window"):
		return tooLong(p, max(tokens, int64(p.context)+1))
	case status != 0 && mentions(text, "schema", "invalid format", "grammar"):
		return refused("Ollama cannot enforce this schema (%v); correct it or make it simpler", err)
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge:
		return refused("Ollama at %s refuses the request to %s (%v); check the input, and the model's entry under `models`", o.address, p.name, err)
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
