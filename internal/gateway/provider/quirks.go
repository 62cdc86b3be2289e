package provider

import "net/http"

// quirks are parts of a protocol that a server lacks. No server lists them all,
// so they are learned from its refusals.
type quirks uint32

const (
	noTools quirks = 1 << iota
	noSchema
	noJSONMode
	noStreamOptions
	// noMaxTokens is a model that takes only max_completion_tokens.
	noMaxTokens
)

// quirkOf finds the part of c that err refuses. It is lasting unless the fault
// may lie with this one schema.
func (s *server) quirkOf(err error, c *call) (found quirks, lasting bool) {
	failure := failureOf(err)
	if failure.status == 0 || isDown(err) || isDenied(failure.status) || isTooLong(err) {
		return 0, false
	}
	text := failure.message
	switch {
	case len(c.tools) > 0 && mentions(text, "not support tools", "not support function calling", "tools are not supported",
		"tools is not supported", "support tool use", "--enable-auto-tool-choice", "--jinja"):
		return noTools, true
	case s.provider == Ollama:
		return 0, false
	case len(c.schema) > 0 && mentions(text, "response_format", "response format", "schema", "output_config", "output format", "structured output"):
		return noSchema, mentions(text, "unavailable", "unknown variant", "not supported with this model", "does not support", "must be one of")
	case s.provider == Anthropic || !isInvalid(failure.status):
		return 0, false
	case c.anyJSON && mentions(text, "response_format", "response format", "json_object"):
		return noJSONMode, true
	case mentions(text, "stream_options"):
		return noStreamOptions, true
	case mentions(text, "max_completion_tokens") && mentions(text, "unsupported", "not supported"):
		return noMaxTokens, true
	}
	return 0, false
}

func rejectsImages(err error) bool {
	text := failureOf(err).message
	return !isDown(err) && mentions(text, "image", "vision", "multimodal", "multi-modal") &&
		mentions(text, "not support", "only supported", "unknown variant", "not a multi", "missing data required", "that support image")
}

func lacksEmbeddings(err error) bool {
	failure := failureOf(err)
	return failure.status == http.StatusNotImplemented ||
		(failure.status == http.StatusNotFound && !isMissing(err)) ||
		(mentions(failure.message, "embedding") && mentions(failure.message, "not support", "not allowed"))
}

func isTooLong(err error) bool {
	failure := failureOf(err)
	return !isDown(err) && mentions(failure.code+" "+failure.message,
		"context length", "context_length", "context size", "context window", "context limit", "prompt is too long", "maximum model length", "too large to process")
}
