package hostedtest

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

func delta(fields object) object { return object{"choices": []object{{"index": 0, "delta": fields}}} }

func finish(reason string) object {
	return object{
		"choices": []object{{"index": 0, "delta": object{}, "finish_reason": reason}},
		"usage":   object{"prompt_tokens": 20000, "completion_tokens": 5, "total_tokens": 20005},
	}
}

func toolCall(id, tool string, args any) object {
	return object{"index": 0, "id": id, "type": "function", "function": object{"name": tool, "arguments": args}}
}

func calling(call object) object { return delta(object{"tool_calls": []object{call}}) }

func plainCall(tool, args string) []object {
	return []object{calling(toolCall("call_1", tool, args)), finish("tool_calls")}
}

func plainAnswer(text string) []object {
	return []object{delta(object{"content": text}), finish("stop")}
}

func failing(status int, format string, args ...any) *refusal {
	return &refusal{status, object{"error": object{"type": "invalid_request_error", "message": fmt.Sprintf(format, args...)}}}
}

func invalid(format string, args ...any) *refusal {
	return failing(http.StatusBadRequest, format, args...)
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// OpenAI is a recent model of OpenAI's that reasons. Sources: its refusals as
// quoted in github.com/openai/openai-openapi/issues/541 and
// github.com/pipecat-ai/pipecat/issues/4043.
var OpenAI = Service{Name: "OpenAI", Provider: "openai", call: plainCall, answer: plainAnswer, refuse: func(r request) *refusal {
	switch {
	case r.key != Key:
		return failing(http.StatusUnauthorized, "Incorrect API key provided.")
	case r.MaxTokens > 0:
		return invalid("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
	case len(r.Tools) > 0 && r.ReasoningEffort != "none":
		return invalid("Function tools with reasoning_effort are not supported for %s in /v1/chat/completions. "+
			"To use function tools, use /v1/responses or set reasoning_effort to 'none'.", r.Model)
	}
	for _, tool := range r.Tools {
		name, schema := tool.Function.Name, tool.Function.Parameters
		switch {
		case !toolName.MatchString(name):
			return invalid("Invalid 'tools[0].function.name': string does not match pattern.")
		case schema["type"] != "object" || hasChoice(schema):
			return invalid("Invalid schema for function '%s': schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf' at the top level.", name)
		case schema["properties"] == nil:
			return invalid("Invalid schema for function '%s': In context=(), object schema missing properties.", name)
		case anySchema(schema, lacksItems):
			return invalid("Invalid schema for function '%s': array schema missing items.", name)
		}
	}
	return nil
}}

// DeepSeek reasons, as it does by default. Sources: api-docs.deepseek.com/guides/thinking_mode
// and /quick_start/pricing; github.com/openclaw/openclaw/issues/73417 for turns with no tool call.
var DeepSeek = Service{
	Name: "DeepSeek", Provider: "openai", answer: plainAnswer,
	call: func(tool, args string) []object {
		return append([]object{
			delta(object{"content": nil, "reasoning_content": Reasoning[:8]}), delta(object{"content": nil, "reasoning_content": Reasoning[8:]}),
		}, plainCall(tool, args)...)
	},
	refuse: func(r request) *refusal {
		bare := func(m message) bool { return m.Role == "assistant" && m.ReasoningContent == nil }
		switch {
		case r.key != Key:
			return failing(http.StatusUnauthorized, "Authentication Fails, Your api key: ****-key is invalid")
		case r.Model == "deepseek-chat" || r.Model == "deepseek-reasoner":
			return invalid("Model Not Exist")
		case r.ResponseFormat.Type == "json_schema":
			return invalid("This response_format type is unavailable now")
		case len(r.Tools) > 0 && slices.ContainsFunc(r.Messages, bare):
			return invalid("The `reasoning_content` in the thinking mode must be passed back to the API.")
		}
		return nil
	},
}

// Gemini is Google's compatible route, with rules for schemas that not all its models have.
// Sources: its refusals as quoted in gitcode.com/openJiuwen/iCode/issues/248,
// github.com/MarkusPfundstein/mcp-obsidian/issues/105, github.com/Lapis0x0/obsidian-yolo/issues/293
// and github.com/anomalyco/opencode/issues/11889.
var Gemini = Service{
	Name: "Gemini", Provider: "openai", answer: plainAnswer,
	call: func(tool, args string) []object {
		call := toolCall("function-call-1", tool, args)
		call["extra_content"] = object{"google": object{"thought_signature": Signature}}
		delete(call, "index")
		return []object{calling(call), finish("stop")}
	},
	refuse: func(r request) *refusal {
		if fault := geminiFault(r); fault != "" {
			return &refusal{http.StatusBadRequest, []object{{"error": object{"code": 400, "status": "INVALID_ARGUMENT", "message": fault}}}}
		}
		return nil
	},
}

func geminiFault(r request) string {
	if r.key != Key {
		return "API key not valid. Please pass a valid API key."
	}
	for i, tool := range r.Tools {
		at, schema := fmt.Sprintf("* GenerateContentRequest.tools[0].function_declarations[%d].parameters", i), tool.Function.Parameters
		switch {
		case anySchema(schema, func(s object) bool {
			properties, _ := s["properties"].(object)
			return s["type"] == "object" && len(properties) == 0
		}):
			return at + ".properties: should be non-empty for OBJECT type"
		case anySchema(schema, func(s object) bool { _, list := s["type"].([]any); return list }):
			return at + `: Invalid JSON payload received. Unknown name "type": Proto field is not repeating, cannot start list.`
		case anySchema(schema, func(s object) bool { return s["$ref"] != nil || s["$schema"] != nil || s["const"] != nil }):
			return at + ": Invalid JSON payload received. Unknown name: Cannot find field."
		case anySchema(schema, lacksItems):
			return at + ".items: missing field."
		}
	}
	for _, m := range r.Messages {
		if len(m.ToolCalls) > 0 && m.ToolCalls[0].ExtraContent.Google.ThoughtSignature != Signature {
			return "Function call is missing a thought_signature in functionCall parts."
		}
	}
	return ""
}

var mistralID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)

// Mistral is a model that reasons, and so sends its content as a list. Sources:
// github.com/karthink/gptel/issues/1203, github.com/mistralai/mistral-common/issues/169
// and github.com/braintrustdata/braintrust-sdk-javascript/issues/1857.
var Mistral = Service{
	Name: "Mistral", Provider: "openai",
	call: func(tool, args string) []object {
		return []object{mistralThinking(), calling(toolCall("D681PevKs", tool, args)), finish("tool_calls")}
	},
	answer: func(text string) []object {
		return []object{mistralThinking(), delta(object{"content": []object{{"type": "text", "text": text[:2]}}}), delta(object{"content": text[2:]}), finish("stop")}
	},
	refuse: func(r request) *refusal {
		refuse := func(status int, message string) *refusal {
			return &refusal{status, object{"object": "error", "type": "invalid_request_error", "message": message}}
		}
		if r.key != Key {
			return refuse(http.StatusUnauthorized, "Unauthorized")
		}
		for i, m := range r.Messages {
			switch {
			case m.ReasoningContent != nil || m.ReasoningDetails != nil:
				return refuse(http.StatusUnprocessableEntity, "Extra inputs are not permitted")
			case len(m.ToolCalls) > 0 && !mistralID.MatchString(m.ToolCalls[0].ID):
				return refuse(http.StatusBadRequest, "Tool call id must be a-z, A-Z, 0-9, with a length of 9.")
			case i > 0 && m.Role == "user" && r.Messages[i-1].Role == "tool":
				return refuse(http.StatusBadRequest, "Unexpected role 'user' after role 'tool'")
			}
		}
		return nil
	},
}

func mistralThinking() object {
	return delta(object{"content": []object{{"type": "thinking", "thinking": []object{{"type": "text", "text": Reasoning}}}}})
}

// Flagged is the text that [OpenRouter] does not let through.
const Flagged = "something flagged"

// OpenRouter passes on a model that signs its reasoning, behind moderation.
// Source: openrouter.ai/docs/api/reference/errors-and-debugging.
var OpenRouter = Service{
	Name: "OpenRouter", Provider: "openai", answer: plainAnswer,
	call: func(tool, args string) []object {
		detail := func(key, value string) object {
			return delta(object{"reasoning_details": []object{{"type": "reasoning.text", "index": 0, key: value}}})
		}
		return append([]object{detail("text", Reasoning[:8]), detail("text", Reasoning[8:]), detail("signature", Signature)}, plainCall(tool, args)...)
	},
	refuse: func(r request) *refusal {
		refuse := func(status int, message string, metadata object) *refusal {
			return &refusal{status, object{"error": object{"code": status, "message": message, "metadata": metadata}}}
		}
		if r.key != Key {
			return refuse(http.StatusUnauthorized, "No auth credentials found", nil)
		}
		for _, m := range r.Messages {
			switch details := m.ReasoningDetails; {
			case strings.Contains(fmt.Sprint(m.Content), Flagged):
				return refuse(http.StatusForbidden, r.Model+` requires moderation. Your input was flagged for "harassment".`,
					object{"reasons": []string{"harassment"}, "flagged_input": Flagged})
			case len(m.ToolCalls) > 0 && (len(details) != 1 || details[0]["text"] != Reasoning || details[0]["signature"] != Signature):
				return refuse(http.StatusBadRequest, "Provider returned error", object{"raw": "Invalid `signature` in `thinking` block"})
			}
		}
		return nil
	},
}

// LMStudio takes any key. Sources: github.com/lmstudio-ai/lmstudio-bug-tracker/issues/2254,
// github.com/elie222/rakazo/issues/851 and github.com/Zazza/sd-ai/issues/2.
var LMStudio = Service{Name: "LM Studio", Provider: "openai", call: plainCall, answer: plainAnswer, refuse: func(r request) *refusal {
	if r.ResponseFormat.Type == "json_object" {
		return &refusal{http.StatusBadRequest, object{"error": "'response_format.type' must be 'json_schema' or 'text'"}}
	}
	for i, tool := range r.Tools {
		if schema := tool.Function.Parameters; schema["type"] != "object" || schema["properties"] == nil {
			return &refusal{http.StatusBadRequest, object{"error": fmt.Sprintf(
				`[{"code":"invalid_type","expected":"object","received":"undefined","path":[%d,"function","parameters","properties"]}]`, i)}}
		}
	}
	return nil
}}
