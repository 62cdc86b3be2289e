package provider

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/myelin/myelin/nodes/model"
)

// A call is a request in a form that its server takes.
type call struct {
	profile
	quirks    quirks
	maxOutput int64
	messages  []model.Message
	// schema is for the server to enforce. Where it cannot, anyJSON asks for less.
	schema  json.RawMessage
	anyJSON bool
	// tools are native, and have the names that they go by on the wire.
	tools []model.Tool
	names toolNames
	// toolsInSchema is set when the schema offers the tools instead.
	toolsInSchema bool
}

func (s *server) prepare(req model.Request, p profile, known quirks, maxOutput int64) (*call, error) {
	c := &call{profile: p, quirks: known, maxOutput: maxOutput, messages: withImagesFromUser(req.Messages), schema: req.Schema}
	if len(req.Schema) > 0 && !json.Valid(req.Schema) {
		return nil, refused("the schema is not JSON; correct it")
	}
	tools := slices.Clone(req.Tools)
	for i, tool := range tools {
		if len(tool.Schema) > 0 && !json.Valid(tool.Schema) {
			return nil, refused("the schema of the tool %s is not JSON; correct it", tool.Name)
		}
		tools[i].Schema = portable(tool.Schema)
	}
	dropForeignParts(c.messages, s.origin(p))
	native := !p.noTools && known&(noTools|noToolSchemas) == 0
	if !native || known&noToolHistory != 0 {
		c.messages = withToolsAsText(c.messages)
	}
	if native {
		c.offerNatively(tools)
	} else if len(tools) > 0 {
		c.offerInSchema(tools)
	}
	if len(c.schema) == 0 {
		return c, nil
	}

	// A local server's grammar would leave the model no way to call a tool.
	blocksTools := len(c.tools) > 0 && !s.official
	enforced := known&noSchema == 0 && !blocksTools
	if s.provider == Anthropic {
		enforced = enforced && isClosed(c.schema)
	}
	if (!enforced || p.ignoresSchema) && !c.toolsInSchema {
		c.instruct("Give your final answer as JSON alone, which must match this JSON Schema:\n" + string(c.schema))
	}
	if !enforced {
		c.anyJSON = s.provider == OpenAI && known&noJSONMode == 0 && !blocksTools && (c.toolsInSchema || rootType(c.schema) == "object")
		c.schema = nil
	}
	return c, nil
}

// instruct adds to the first message, since many templates take a system message only there.
func (c *call) instruct(text string) {
	if len(c.messages) > 0 && c.messages[0].Role == model.System {
		c.messages[0].Text += "\n\n" + text
		return
	}
	c.messages = slices.Insert(c.messages, 0, model.Message{Role: model.System, Text: text})
}

// withImagesFromUser copies messages. Only a user may show images everywhere,
// and nothing may come between the results of one turn's tool calls.
func withImagesFromUser(messages []model.Message) []model.Message {
	var (
		out  []model.Message
		held []model.Image
	)
	for i, m := range messages {
		if m.Role != model.User {
			held, m.Images = append(held, m.Images...), nil
		}
		if m.Role == model.ToolResult {
			m.Text = cmp.Or(m.Text, "(no output)")
			m.Answers = cmp.Or(m.Answers, &model.ToolCall{})
		}
		out = append(out, m)
		if len(held) > 0 && (i+1 == len(messages) || messages[i+1].Role != model.ToolResult) {
			out = append(out, model.Message{Role: model.User, Text: "These images belong to the above.", Images: held})
			held = nil
		}
	}
	return out
}

func hasImages(messages []model.Message) bool {
	return slices.ContainsFunc(messages, func(m model.Message) bool { return len(m.Images) > 0 })
}
