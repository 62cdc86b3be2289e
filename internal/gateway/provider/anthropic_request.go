package provider

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/myelin/myelin/nodes/model"
)

type object = map[string]any

type claudeMessage struct {
	Role    model.Role `json:"role"`
	Content []object   `json:"content"`
}

func claudeRequest(c *call) object {
	var system, tools []object
	var messages []claudeMessage
	for _, tool := range c.tools {
		tools = append(tools, object{"name": tool.Name, "description": tool.Help, "input_schema": inlineRefs(tool.Schema)})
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
	fields := object{"model": c.name, "max_tokens": c.maxOutput, "stream": true, "messages": messages}
	if system != nil {
		fields["system"] = system
	}
	if tools != nil {
		fields["tools"] = tools
	}
	return fields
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
	if strings.TrimSpace(m.Text) != "" {
		blocks = append(blocks, object{"type": "text", "text": m.Text})
	}
	for _, call := range m.ToolCalls {
		blocks = append(blocks, object{"type": "tool_use", "id": id(call), "name": call.Name, "input": call.Args})
	}
	return blocks
}

func claudeFormat(schema json.RawMessage) object {
	var fields object
	if json.Unmarshal(schema, &fields) != nil {
		return nil
	}
	return object{"type": "json_schema", "schema": narrow(fields)}
}

// narrow fits a schema to what Anthropic enforces: objects are closed, and each
// keyword that it refuses becomes words in the description. The caller still
// validates against the whole.
func narrow(schema any) any {
	given, ok := schema.(object)
	if !ok {
		return schema
	}
	fitted := object{}
	description, _ := given["description"].(string)
	for _, keyword := range slices.Sorted(maps.Keys(given)) {
		switch value := given[keyword]; keyword {
		case "description", "additionalProperties", "$schema":
		case "type", "title", "enum", "const", "required", "pattern", "$ref":
			fitted[keyword] = value
		case "items":
			fitted[keyword] = narrow(value)
		case "properties", "$defs", "definitions":
			named, _ := value.(object)
			for name, inner := range named {
				named[name] = narrow(inner)
			}
			fitted[keyword] = named
		case "anyOf", "oneOf", "allOf":
			choices, _ := value.([]any)
			for i, inner := range choices {
				choices[i] = narrow(inner)
			}
			fitted[strings.Replace(keyword, "oneOf", "anyOf", 1)] = choices
		default:
			description += fmt.Sprintf(" (%s: %v)", keyword, value)
		}
	}
	if description != "" {
		fitted["description"] = strings.TrimSpace(description)
	}
	if given["type"] == "object" || given["properties"] != nil {
		fitted["additionalProperties"] = false
	}
	return fitted
}
