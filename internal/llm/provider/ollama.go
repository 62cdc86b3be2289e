package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"sync/atomic"

	"github.com/ollama/ollama/api"

	"github.com/myelin/myelin/nodes/model"
)

// Ollama's client signs every request to cloudHost with a key file that only a
// local Ollama makes. With a key of the user's it is told unsignedHost, which the
// transport puts right.
const (
	cloudHost    = "ollama.com"
	unsignedHost = "unsigned.invalid"
)

// ollama speaks Ollama's native protocol.
type ollama struct {
	settings
	client   *api.Client
	resolved cached[profile]
	listed   cached[[]api.ListModelResponse]
	digest   atomic.Pointer[string]
}

func newOllama(s settings, client *http.Client) *ollama {
	base := *s.address.url
	if base.Hostname() == cloudHost && s.key != "" {
		base.Host = unsignedHost
	}
	o := &ollama{settings: s, client: api.NewClient(&base, client)}
	o.listed.life = digestLife
	return o
}

func (o *ollama) chat(ctx context.Context, c *call, r *reply) error {
	request, err := o.request(c)
	if err != nil {
		return err
	}
	return o.client.Chat(ctx, request, func(piece api.ChatResponse) error {
		r.write(piece.Message.Content, piece.Message.Thinking)
		for _, call := range piece.Message.ToolCalls {
			args, err := json.Marshal(call.Function.Arguments)
			if err != nil {
				return err
			}
			r.toolCalls = append(r.toolCalls, model.ToolCall{ID: call.ID, Name: call.Function.Name})
			r.addArguments(len(r.toolCalls)-1, string(args))
		}
		if piece.Done {
			r.ending, r.input, r.output = complete, int64(piece.PromptEvalCount), int64(piece.EvalCount)
			if r.thinking.Len() > 0 {
				r.opaque = r.thinking.String()
			}
			if piece.DoneReason == "length" {
				r.ending = cutOff
			}
		}
		return r.stop()
	})
}

func (o *ollama) request(c *call) (*api.ChatRequest, error) {
	r := &api.ChatRequest{
		Model:  c.name,
		Format: c.schema,
		// Without these two, Ollama silently drops what does not fit.
		Truncate: new(false),
		Shift:    new(false),
		Options:  map[string]any{"num_ctx": c.context, "num_predict": c.maxOutput},
	}
	maps.Copy(r.Options, o.options)
	if c.canSkipThinking {
		r.Think = &api.ThinkValue{Value: false}
	}
	for _, tool := range c.tools {
		function := api.ToolFunction{Name: tool.Name, Description: tool.Help}
		if err := json.Unmarshal(tool.Schema, &function.Parameters); err != nil {
			return nil, refused("Ollama cannot take the schema of the tool %s (%v); make it simpler", c.names[tool.Name], err)
		}
		r.Tools = append(r.Tools, api.Tool{Type: "function", Function: function})
	}
	for _, m := range c.messages {
		message := api.Message{Role: string(m.Role), Content: m.Text, Thinking: partsOf[string](m)}
		for _, image := range m.Images {
			message.Images = append(message.Images, image.Data)
		}
		for i, call := range m.ToolCalls {
			function := api.ToolCallFunction{Index: i, Name: call.Name}
			if json.Unmarshal(call.Args, &function.Arguments) != nil {
				// The tool's result tells the model that they were no object.
				function.Arguments = api.ToolCallFunctionArguments{}
			}
			message.ToolCalls = append(message.ToolCalls, api.ToolCall{ID: call.ID, Function: function})
		}
		if m.Answers != nil {
			message.ToolName, message.ToolCallID = m.Answers.Name, m.Answers.ID
		}
		r.Messages = append(r.Messages, message)
	}
	return r, nil
}

func (o *ollama) embed(ctx context.Context, p profile, texts []string) ([][]float32, int64, error) {
	request := &api.EmbedRequest{Model: p.name, Input: texts, Truncate: new(false), Options: map[string]any{"num_ctx": p.context}}
	maps.Copy(request.Options, o.options)
	resp, err := o.client.Embed(ctx, request)
	if err != nil {
		return nil, 0, err
	}
	return resp.Embeddings, int64(resp.PromptEvalCount), nil
}

func (o *ollama) pull(ctx context.Context, progress func(status string, done, total int64)) error {
	defer o.forget()
	name, last := cmp.Or(o.model, Suggested), ""
	err := o.client.Pull(ctx, &api.PullRequest{Model: name}, func(p api.ProgressResponse) error {
		if last = p.Status; progress != nil {
			progress(p.Status, p.Completed, p.Total)
		}
		return nil
	})
	switch {
	case isDown(err), isDenied(statusOf(err)):
		return o.explain(err, profile{name: name}, 0)
	case err != nil:
		return fmt.Errorf("cannot pull %s (%w); check its name, and the network and disk of Ollama at %s", name, withoutURL(err), o.address)
	case last != "success":
		return fmt.Errorf("the pull of %s stopped before it finished; pull again to resume", name)
	}
	return nil
}
