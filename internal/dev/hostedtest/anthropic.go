package hostedtest

import (
	"net/http"
	"slices"
)

const mostCacheMarks = 4

// Anthropic is a model that thinks. Sources: under platform.claude.com/docs/en/build-with-claude,
// thinking/reference/blocks, preserved-thinking and prompt-caching.
var Anthropic = Service{
	Name: "Anthropic", Provider: "anthropic",
	call: func(tool, args string) []object {
		return claudeEvents("tool_use",
			[]object{{"type": "thinking", "thinking": "", "signature": ""},
				{"type": "thinking_delta", "thinking": Reasoning[:8]}, {"type": "thinking_delta", "thinking": Reasoning[8:]},
				{"type": "signature_delta", "signature": Signature}},
			[]object{{"type": "redacted_thinking", "data": Signature}},
			[]object{{"type": "text", "text": ""}},
			[]object{{"type": "tool_use", "id": "toolu_1", "name": tool, "input": object{}}, {"type": "input_json_delta", "partial_json": args}})
	},
	answer: func(text string) []object {
		return claudeEvents("end_turn", []object{{"type": "text", "text": ""}, {"type": "text_delta", "text": text}})
	},
	refuse: func(r request) *refusal {
		status, fault := http.StatusBadRequest, claudeFault(r)
		if r.key != Key {
			status, fault = http.StatusUnauthorized, "invalid x-api-key"
		}
		if fault == "" {
			return nil
		}
		return failing(status, "%s", fault)
	},
}

// claudeEvents streams blocks, each given as its start and then its deltas.
func claudeEvents(stopReason string, blocks ...[]object) []object {
	events := []object{{"type": "message_start", "message": object{"usage": object{
		"input_tokens": 1000, "cache_creation_input_tokens": 4000, "cache_read_input_tokens": 15000}}}}
	for i, block := range blocks {
		events = append(events, object{"type": "content_block_start", "index": i, "content_block": block[0]})
		for _, piece := range block[1:] {
			events = append(events, object{"type": "content_block_delta", "index": i, "delta": piece})
		}
		events = append(events, object{"type": "content_block_stop", "index": i})
	}
	return append(events, object{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": object{"output_tokens": 5}}, object{"type": "message_stop"})
}

func claudeFault(r request) string {
	all := slices.Clone(r.System)
	for _, tool := range r.Tools {
		if tool.InputSchema["type"] != "object" || hasChoice(tool.InputSchema) {
			return "tools.0.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level"
		}
		if !toolName.MatchString(tool.Name) {
			return "tools.0.name: String should match pattern"
		}
		if tool.CacheControl != nil {
			all = append(all, object{"cache_control": tool.CacheControl})
		}
	}
	for _, m := range r.Messages {
		blocks := m.blocks()
		all = append(all, blocks...)
		if slices.ContainsFunc(blocks, func(b object) bool { return b["type"] == "tool_use" }) &&
			(len(blocks) < 3 || blocks[0]["thinking"] != Reasoning || blocks[0]["signature"] != Signature || blocks[1]["data"] != Signature) {
			return "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified."
		}
	}
	if slices.ContainsFunc(all, func(b object) bool { return b["text"] == "" }) {
		return "messages: text content blocks must be non-empty"
	}
	if len(slices.DeleteFunc(all, func(b object) bool { return b["cache_control"] == nil })) > mostCacheMarks {
		return "A maximum of 4 blocks with cache_control may be provided."
	}
	return ""
}
