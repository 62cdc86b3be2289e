package provider

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/myelin/myelin/nodes/model"
)

//go:embed choice.txt
var choicePrompt string

// A choice is the turn of a model that has no native tools: one call, or the answer.
type choice struct {
	Tool   string          `json:"tool,omitempty"`
	Args   json.RawMessage `json:"args,omitempty"`
	Answer json.RawMessage `json:"answer,omitempty"`
}

// offerInSchema writes the schema as text, because a grammar follows the order
// of its properties, and a model must name the tool before its arguments.
func (c *call) offerInSchema(tools []model.Tool) {
	answer := json.RawMessage(`{"type":"string"}`)
	if len(c.schema) > 0 {
		answer = inlineRefs(c.schema)
	}
	prompt := fmt.Sprintf(choicePrompt, answer)
	var forms []string
	for _, tool := range tools {
		prompt += fmt.Sprintf("- %s: %s Arguments: %s\n", tool.Name, tool.Help, tool.Schema)
		forms = append(forms, fmt.Sprintf(
			`{"type":"object","properties":{"tool":{"enum":[%s]},"args":%s},"required":["tool","args"],"additionalProperties":false}`, quoted(tool.Name), tool.Schema))
	}
	forms = append(forms, fmt.Sprintf(`{"type":"object","properties":{"answer":%s},"required":["answer"],"additionalProperties":false}`, answer))
	c.schema, c.toolsInSchema = json.RawMessage(`{"anyOf":[`+strings.Join(forms, ",")+`]}`), true
	c.instruct(prompt)
}

// withToolsAsText is for a template that would drop calls and their results, and
// for a server that refuses them.
func withToolsAsText(messages []model.Message) []model.Message {
	for i, m := range messages {
		if m.Role == model.ToolResult {
			m.Role, m.Text = model.User, fmt.Sprintf("The result of %s:\n%s", m.Answers.Name, m.Text)
		}
		for _, call := range m.ToolCalls {
			m.Text = strings.TrimSpace(fmt.Sprintf("%s\n{\"tool\":%s,\"args\":%s}", m.Text, quoted(call.Name), argsOf(call)))
		}
		m.ToolCalls, m.Answers, m.Opaque = nil, nil, nil
		messages[i] = m
	}
	return messages
}

func readChoice(content, thinking string, schema json.RawMessage) (string, []model.ToolCall, error) {
	text := answerText(content, thinking, json.RawMessage(`{"type":"object"}`))
	var chosen choice
	err := json.Unmarshal([]byte(text), &chosen)
	switch {
	case text == "":
		return "", nil, nil
	case err == nil && chosen.Tool != "":
		return "", []model.ToolCall{{Name: chosen.Tool, Args: chosen.Args}}, nil
	case err != nil || chosen.Answer == nil:
		return "", nil, errors.New("gave neither a tool call nor an answer")
	case len(schema) == 0 && json.Unmarshal(chosen.Answer, new(string)) == nil:
		err = json.Unmarshal(chosen.Answer, &text)
		return strings.TrimSpace(text), nil, err
	}
	return string(chosen.Answer), nil, nil
}

func quoted(text string) []byte {
	out, _ := json.Marshal(text) // Every string can be marshalled.
	return out
}
