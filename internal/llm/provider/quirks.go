package provider

import (
	"errors"
	"net/http"
	"slices"

	"github.com/myelin/myelin/nodes/model"
)

// quirks are parts of a protocol that a server lacks. No server lists them all,
// so they are learned from its refusals.
type quirks uint32

const (
	noTools quirks = 1 << iota
	noToolSchemas
	noToolHistory
	noEmptyObjects
	noReasoningWithTools
	noBareTurns
	noSchema
	noJSONMode
	noStreamOptions
	noMaxTokens
	noCacheControl
)

// workarounds says what is done about each quirk.
func (q quirks) workarounds() (all []string) {
	for _, one := range []struct {
		quirks
		text string
	}{
		{noTools, "tools are offered in the prompt, as it has none of its own"},
		{noToolSchemas, "tools are offered in the prompt when it refuses their schemas"},
		{noToolHistory, "earlier tool calls are sent as text when it refuses them"},
		{noEmptyObjects, "an object with no properties is sent without a type"},
		{noReasoningWithTools, "reasoning_effort is none when there are tools"},
		{noBareTurns, "a turn without reasoning is sent with an empty reasoning_content"},
		{noSchema, "an answer's schema is given in the prompt"},
		{noJSONMode, "JSON is asked for in the prompt"},
		{noStreamOptions, "tokens may be estimated, as it refuses stream_options"},
		{noMaxTokens, "the limit is sent as max_completion_tokens"},
		{noCacheControl, "prompts are not marked for its cache"},
	} {
		if q&one.quirks != 0 {
			all = append(all, one.text)
		}
	}
	return all
}

// quirkOf finds the part of c that err refuses. It is lasting unless the fault
// may lie with this one call.
func (s *server) quirkOf(err, explained error, c *call) (found quirks, lasting bool) {
	failure := failureOf(err)
	if failure.status == 0 || isDown(err) || isDenied(failure.status) || isTooLong(err) {
		return 0, false
	}
	text, hasTools := failure.message, len(c.tools) > 0
	switch {
	case hasTools && refusesReasoningWithTools(err):
		if _, chosen := s.options["reasoning_effort"]; chosen {
			return 0, false
		}
		return noReasoningWithTools, true
	case hasTools && mentions(text, "not support tools", "not support function calling", "tools are not supported",
		"tools is not supported", "support tool use", "--enable-auto-tool-choice", "--jinja"):
		return noTools, true
	case s.provider == Ollama:
		return 0, false
	case len(c.schema) > 0 && mentions(text, "response_format", "response format", "schema", "output_config", "output format", "structured output"):
		return noSchema, mentions(text, "unavailable", "unknown variant", "not supported with this model", "does not support", "must be one of")
	}
	if found = namedQuirk(text, c) &^ c.quirks; found != 0 && isInvalid(failure.status) {
		return found, true
	}
	if _, open := errors.AsType[*unexplained](explained); !open {
		return 0, false
	}

	// A server may refuse calls that it did not make, such as a fallback's, or that
	// it signed for a conversation which has been shortened since.
	hasCalls := slices.ContainsFunc(c.messages, func(m model.Message) bool { return len(m.ToolCalls) > 0 })
	switch {
	case hasCalls && isInvalid(failure.status):
		return noToolHistory, false
	case hasTools && mentions(text, "schema", "parameters", "function_declarations", "grammar"):
		return noToolSchemas, false
	}
	return 0, false
}

// namedQuirk finds a field of the request that a refusal names.
func namedQuirk(text string, c *call) quirks {
	switch {
	case c.anyJSON && mentions(text, "response_format", "response format", "json_object"):
		return noJSONMode
	case mentions(text, "stream_options"):
		return noStreamOptions
	case mentions(text, "max_completion_tokens") && mentions(text, "unsupported", "not supported"):
		return noMaxTokens
	case mentions(text, "cache_control"):
		return noCacheControl
	case mentions(text, "should be non-empty for object"):
		return noEmptyObjects
	case mentions(text, "reasoning_content") && mentions(text, "passed back", "missing"):
		return noBareTurns
	}
	return 0
}

func refusesReasoningWithTools(err error) bool {
	return mentions(failureOf(err).message, "tools with reasoning_effort")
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
		"context length", "context_length", "context size", "context window", "context limit", "prompt is too long", "maximum model length", "too large to process",
		"input token count")
}
