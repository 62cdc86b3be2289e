package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"

	"github.com/myelin/myelin/nodes/model"
)

const maxToolName = 64

// notInName is what OpenAI and Anthropic refuse in a tool's name or a call's ID.
var notInName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// toolNames maps the names on the wire to the caller's.
type toolNames map[string]string

func (n toolNames) wire(name string) string {
	wire := notInName.ReplaceAllString(name, "_")
	if other, taken := n[wire]; (taken && other != name) || len(wire) > maxToolName {
		wire = fmt.Sprintf("%.55s_%08x", wire, crc32.ChecksumIEEE([]byte(name)))
	}
	n[wire] = name
	return wire
}

// restore gives calls the caller's names. An ID that it makes up depends only
// on the turn, so that the same conversation is the same request.
func (n toolNames) restore(calls []model.ToolCall, turn int) ([]model.ToolCall, error) {
	for i := range calls {
		call := &calls[i]
		call.Name = cmp.Or(n[call.Name], call.Name)
		call.ID = cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", turn, i))
		if call.Args = argsOf(*call); !json.Valid(call.Args) {
			return nil, fmt.Errorf("called %s with arguments that are not JSON", call.Name)
		}
	}
	return calls, nil
}

func argsOf(call model.ToolCall) json.RawMessage {
	if text := strings.TrimSpace(string(call.Args)); text == "" || text == "null" {
		return json.RawMessage("{}")
	}
	return call.Args
}

func (c *call) offerNatively(tools []model.Tool) {
	c.names, c.tools = toolNames{}, tools
	for i := range tools {
		tools[i].Name = c.names.wire(tools[i].Name)
	}
	onWire := func(call model.ToolCall) model.ToolCall {
		return model.ToolCall{ID: call.ID, Name: c.names.wire(call.Name), Args: argsOf(call)}
	}
	for i := range c.messages {
		m := &c.messages[i]
		m.ToolCalls = slices.Clone(m.ToolCalls)
		for j, call := range m.ToolCalls {
			m.ToolCalls[j] = onWire(call)
		}
		if m.Answers != nil {
			m.Answers = new(onWire(*m.Answers))
		}
	}
}

// callsInText finds the calls that a small model writes out where it should
// make them. Anything else in the text means that it only talks about one.
func (c *call) callsInText(text string) []model.ToolCall {
	var (
		calls []model.ToolCall
		rest  strings.Builder
		from  int
	)
	if len(c.tools) == 0 {
		return nil
	}
	for _, s := range jsonSpans(text) {
		written := keywordsOf(json.RawMessage(text[s.start:s.end]))
		names, args := only(written, "name", "tool"), only(written, "arguments", "parameters", "args")
		if len(names) == 0 || len(args) == 0 {
			return nil
		}
		name := textOf(names[0].value)
		if !slices.ContainsFunc(c.tools, func(t model.Tool) bool { return name == t.Name || name == c.names[t.Name] }) {
			return nil
		}
		calls = append(calls, model.ToolCall{Name: name, Args: args[0].value})
		rest.WriteString(text[from:s.start])
		from = s.end
	}
	wrapping := strings.NewReplacer("<tool_call>", "", "</tool_call>", "", fence+"json", "", fence, "")
	if strings.TrimSpace(wrapping.Replace(rest.String()+text[from:])) != "" {
		return nil
	}
	return calls
}
