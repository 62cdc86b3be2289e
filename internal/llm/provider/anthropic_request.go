package provider

import (
	"encoding/json"
	"strings"

	"github.com/myelin/myelin/nodes/model"
)

type claudeMessage struct {
	Role    model.Role `json:"role"`
	Content []object   `json:"content"`
}

func claudeRequest(c *call) object {
	var system, tools []object
	var messages []claudeMessage
	for _, tool := range c.tools {
		tools = append(tools, object{"name": tool.Name, "description": tool.Help, "input_schema": tool.Schema})
	}
	for _, m := range c.messages {
		blocks := claudeBlocks(m)
		switch last := len(messages) - 1; {
		case len(blocks) == 0:
		case m.Role == model.System:
			system = append(system, blocks...)
		case m.Role == model.Assistant:
			messages = append(messages, claudeMessage{model.Assistant, blocks})
		case last >= 0 && messages[last].Role == model.User:
			// The results of one turn's calls must come in one message.
			messages[last].Content = append(messages[last].Content, blocks...)
		default:
			messages = append(messages, claudeMessage{model.User, blocks})
		}
	}
	if c.quirks&noCacheControl == 0 {
		markForCache(tools, system, messages)
	}
	fields := object{"model": c.name, "max_tokens": c.maxOutput, "stream": true, "messages": messages}
	if system != nil {
		fields["system"] = system
	}
	if tools != nil {
		fields["tools"] = tools
	}
	return fields
}

// markForCache marks the end of what every call of a node repeats, which is the
// tools and then the system prompt. It marks the conversation only where a tool's
// result may continue it, since writing to the cache costs more than plain input.
func markForCache(tools, system []object, messages []claudeMessage) {
	mark := func(blocks []object) {
		if len(blocks) > 0 {
			blocks[len(blocks)-1]["cache_control"] = object{"type": "ephemeral"}
		}
	}
	mark(tools)
	mark(system)
	if last := len(messages) - 1; len(tools) > 0 && last >= 0 && messages[last].Role == model.User {
		mark(messages[last].Content)
	}
}

func claudeBlocks(m model.Message) (blocks []object) {
	// A call may have been made by a fallback, whose IDs follow other rules.
	id := func(call model.ToolCall) string { return notInName.ReplaceAllString(call.ID, "_") }
	if m.Role == model.ToolResult {
		return []object{{"type": "tool_result", "tool_use_id": id(*m.Answers), "content": m.Text}}
	}
	for _, image := range m.Images {
		blocks = append(blocks, object{"type": "image", "source": object{"type": "base64", "media_type": image.MediaType, "data": image.Data}})
	}
	given := partsOf[[]object](m)
	if given == nil {
		given = []object{textBlock(m.Text)}
	}
	var calls []object
	for _, call := range m.ToolCalls {
		calls = append(calls, object{"type": "tool_use", "id": id(call), "name": call.Name, "input": call.Args})
	}
	for _, b := range given {
		switch text, _ := b["text"].(string); {
		case b["type"] == "tool_use" && len(calls) > 0:
			blocks, calls = append(blocks, calls[0]), calls[1:]
		case b["type"] != "text" || strings.TrimSpace(text) != "":
			blocks = append(blocks, b)
		}
	}
	return append(blocks, calls...)
}

// narrow fits an answer's schema to what Anthropic enforces, which is closed
// objects and few keywords. The caller still validates against the whole.
func narrow(schema json.RawMessage) json.RawMessage {
	members, opener := membersOf(schema)
	if opener != '{' {
		return schema
	}
	members = inWords(without(members, "additionalProperties", "$schema"),
		"type", "title", "enum", "const", "required", "pattern", "$ref", "items", "properties", "$defs", "definitions", "anyOf", "oneOf", "allOf")
	for i, m := range members {
		members[i] = member{strings.Replace(m.key, "oneOf", "anyOf", 1), mapSubschemas(m, narrow)}
	}
	if rootType(schema) == "object" || valueOf(members, "properties") != nil {
		members = with(members, "additionalProperties", json.RawMessage("false"))
	}
	return joined(members, '{')
}
