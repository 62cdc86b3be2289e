package provider

import (
	"encoding/base64"
	"maps"

	"github.com/myelin/myelin/nodes/model"
)

func openAIRequest(c *call) object {
	var tools, messages []object
	for _, tool := range c.tools {
		function := object{"name": tool.Name, "description": tool.Help}
		if c.quirks&noEmptyObjects == 0 {
			function["parameters"] = tool.Schema
		} else if hasProperties(tool.Schema) {
			function["parameters"] = untypeFreeObjects(tool.Schema)
		}
		tools = append(tools, object{"type": "function", "function": function})
	}
	for _, m := range c.messages {
		// Servers refuse a message with nothing in it.
		if m.Text == "" && len(m.Images) == 0 && len(m.ToolCalls) == 0 {
			continue
		}
		message := openAIMessage(m)
		if m.Role == model.Assistant && c.quirks&noBareTurns != 0 && message["reasoning_content"] == nil {
			message["reasoning_content"] = ""
		}
		messages = append(messages, message)
	}

	fields := object{"model": c.name, "stream": true, "messages": messages}
	if c.quirks&noStreamOptions == 0 {
		fields["stream_options"] = object{"include_usage": true}
	}
	if len(c.schema) > 0 {
		// Strict would refuse every schema that has an optional property.
		fields["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "answer", "schema": c.schema, "strict": false}}
	} else if c.anyJSON {
		fields["response_format"] = object{"type": "json_object"}
	}
	if tools != nil {
		fields["tools"] = tools
		if c.quirks&noReasoningWithTools != 0 {
			fields["reasoning_effort"] = "none"
		}
	}
	return fields
}

func openAIMessage(m model.Message) object {
	parts := partsOf[openAIParts](m)
	message := object{"role": m.Role}
	maps.Copy(message, parts.Message)

	var content []object
	if parts.Thinking != "" {
		content = append(content, object{"type": "thinking", "thinking": []object{textBlock(parts.Thinking)}})
	}
	if m.Text != "" {
		content = append(content, textBlock(m.Text))
	}
	for _, image := range m.Images {
		url := "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		content = append(content, object{"type": "image_url", "image_url": object{"url": url}})
	}
	if parts.Thinking != "" || len(m.Images) > 0 {
		message["content"] = content
	} else if m.Text != "" {
		message["content"] = m.Text
	}

	var calls []object
	for i, call := range m.ToolCalls {
		calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": string(call.Args)}})
		if extra, ok := parts.Calls[i]; ok {
			calls[i]["extra_content"] = extra
		}
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	if m.Answers != nil {
		message["tool_call_id"] = m.Answers.ID
	}
	return message
}

func textBlock(text string) object { return object{"type": "text", "text": text} }
