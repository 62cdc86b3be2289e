package provider

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/myelin/myelin/nodes/model"
)

// claude speaks Anthropic's Messages protocol.
type claude struct {
	remote
	messages anthropic.MessageService
}

// newClaude makes only the one service, since the SDK's whole client would look
// for credentials of its own and send them to any URL.
func newClaude(s settings) *claude {
	options := []option.RequestOption{
		option.WithBaseURL(s.address.base()),
		option.WithHTTPClient(newHTTPClient(s)),
		option.WithMaxRetries(0),
		option.WithoutOpenTelemetry(),
	}
	if s.key != "" {
		options = append(options, option.WithAPIKey(s.key))
	}
	return &claude{remote{s}, anthropic.NewMessageService(options...)}
}

func (a *claude) profile(context.Context) (profile, error) { return a.named() }

func (a *claude) identify(context.Context) (profile, string, error) {
	p, err := a.named()
	return p, "", err
}

func (a *claude) forget() {}

func (a *claude) embed(context.Context, profile, []string) ([][]float32, int64, error) {
	return nil, 0, errors.ErrUnsupported
}

func (a *claude) chat(ctx context.Context, c *call, r *reply) error {
	var fields []option.RequestOption
	for _, name := range slices.Sorted(maps.Keys(a.options)) {
		fields = append(fields, option.WithJSONSet(name, a.options[name]))
	}
	// This comes last, so that an output_config among the options does not replace it.
	if format := claudeFormat(c.schema); format != nil {
		fields = append(fields, option.WithJSONSet("output_config.format", format))
	}
	stream := a.messages.NewStreaming(ctx, claudeRequest(c), fields...)
	defer func() { _ = stream.Close() }()

	places := map[int64]int{}
	for stream.Next() {
		switch event := stream.Current(); event.Type {
		case "message_start":
			u := event.Message.Usage
			r.input, r.output = u.InputTokens+u.CacheCreationInputTokens+u.CacheReadInputTokens, u.OutputTokens
		case "content_block_start":
			if block := event.ContentBlock; block.Type == "tool_use" {
				places[event.Index] = len(r.toolCalls)
				r.toolCalls = append(r.toolCalls, model.ToolCall{ID: block.ID, Name: block.Name})
			}
		case "content_block_delta":
			r.write(event.Delta.Text, event.Delta.Thinking)
			if at, ok := places[event.Index]; ok {
				r.toolCalls[at].Args = append(r.toolCalls[at].Args, event.Delta.PartialJSON...)
			}
		case "message_delta":
			// These counts are totals, and Ollama's first one is only a guess.
			u := event.Usage
			if u.InputTokens > 0 {
				r.input = u.InputTokens + u.CacheCreationInputTokens + u.CacheReadInputTokens
			}
			r.output, r.ending = u.OutputTokens, claudeEnding(event.Delta.StopReason)
		}
	}
	if failure, ok := errors.AsType[*anthropic.Error](stream.Err()); ok {
		return inStream(parseFailure([]byte(failure.RawJSON())))
	}
	return stream.Err()
}

func claudeEnding(reason anthropic.StopReason) ending {
	switch reason {
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		return cutOff
	case anthropic.StopReasonRefusal:
		return declined
	case "", anthropic.StopReasonPauseTurn:
		return unfinished
	default:
		return complete
	}
}

// claudeFormat lets the SDK turn the keywords that Anthropic refuses into
// descriptions. A schema that it cannot read goes as it is, for the server to judge.
func claudeFormat(schema json.RawMessage) map[string]any {
	var fields map[string]any
	if json.Unmarshal(schema, &fields) != nil {
		return nil
	}
	format := map[string]any{"type": "json_schema", "schema": schema}
	if reduced := anthropic.BetaJSONSchemaOutputFormat(fields).Schema; hasFields(reduced) {
		format["schema"] = reduced
	}
	return format
}

func hasFields(schema any) bool {
	fields, _ := schema.(map[string]any)
	return len(fields) > 0
}

func claudeRequest(c *call) anthropic.MessageNewParams {
	r := anthropic.MessageNewParams{Model: anthropic.Model(c.name), MaxTokens: c.maxOutput}
	for _, tool := range c.tools {
		offer := &anthropic.ToolParam{Name: tool.Name, InputSchema: param.Override[anthropic.ToolInputSchemaParam](inlineRefs(tool.Schema))}
		if tool.Help != "" {
			offer.Description = anthropic.String(tool.Help)
		}
		r.Tools = append(r.Tools, anthropic.ToolUnionParam{OfTool: offer})
	}
	for _, m := range c.messages {
		blocks := claudeBlocks(m)
		switch last := len(r.Messages) - 1; {
		case len(blocks) == 0:
		case m.Role == model.System:
			r.System = append(r.System, anthropic.TextBlockParam{Text: m.Text})
		case m.Role == model.Assistant:
			r.Messages = append(r.Messages, anthropic.NewAssistantMessage(blocks...))
		case last >= 0 && r.Messages[last].OfUser != nil:
			// The results of one turn's calls must come in one message.
			user := r.Messages[last].OfUser
			user.Content = append(user.Content, blocks...)
		default:
			r.Messages = append(r.Messages, anthropic.NewUserMessage(blocks...))
		}
	}
	return r
}

func claudeBlocks(m model.Message) []anthropic.ContentBlockParamUnion {
	// A call may have been made by a fallback, whose IDs follow other rules.
	id := func(call model.ToolCall) string { return notInName.ReplaceAllString(call.ID, "_") }
	if m.Role == model.ToolResult {
		return []anthropic.ContentBlockParamUnion{anthropic.NewToolResultBlock(id(*m.Answers), m.Text, false)}
	}
	var blocks []anthropic.ContentBlockParamUnion
	for _, image := range m.Images {
		blocks = append(blocks, anthropic.NewImageBlockBase64(image.MediaType, base64.StdEncoding.EncodeToString(image.Data)))
	}
	if strings.TrimSpace(m.Text) != "" {
		blocks = append(blocks, anthropic.NewTextBlock(m.Text))
	}
	for _, call := range m.ToolCalls {
		blocks = append(blocks, anthropic.NewToolUseBlock(id(call), call.Args, call.Name))
	}
	return blocks
}
