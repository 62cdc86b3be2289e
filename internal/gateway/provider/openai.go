package provider

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"

	"github.com/sashabaranov/go-openai"

	"github.com/myelin/myelin/nodes/model"
)

// openAI speaks Chat Completions, which most other servers have copied.
type openAI struct {
	remote
	http   *http.Client
	served cached[profile]
}

func newOpenAI(s settings) *openAI { return &openAI{remote: remote{s}, http: newHTTPClient(s)} }

func (o *openAI) client(fields map[string]any) *openai.Client {
	config := openai.DefaultConfig(o.key)
	config.BaseURL, config.HTTPClient = o.address.base(), withFields{o.http, fields}
	// A busy server sends blank lines for as long as a call is in its queue.
	config.EmptyMessagesLimit = math.MaxUint32
	return openai.NewClientWithConfig(config)
}

func (o *openAI) profile(ctx context.Context) (profile, error) {
	if o.model != "" {
		return o.named()
	}
	return o.served.get(ctx, o.onlyModel)
}

func (o *openAI) identify(ctx context.Context) (profile, string, error) {
	p, err := o.profile(ctx)
	return p, "", err
}

func (o *openAI) forget() { o.served.forget() }

// onlyModel makes no choice among several, since their prices are unknown.
func (o *openAI) onlyModel(ctx context.Context) (profile, error) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	list, err := o.client(nil).ListModels(ctx)
	if err != nil {
		return profile{}, o.explain(err, profile{name: "the list of models"}, 0)
	}
	if len(list.Models) != 1 {
		return profile{}, needsPerson("the server at %s has %d models; name one as `model` under `models`", o.address, len(list.Models))
	}
	return profile{name: list.Models[0].ID, context: o.context}, nil
}

func (o *openAI) chat(ctx context.Context, c *call, r *reply) error {
	// Other servers ignore the newer name, and would write without a limit.
	limit := "max_tokens"
	if o.official || c.quirks&noMaxTokens != 0 {
		limit = "max_completion_tokens"
	}
	fields := maps.Clone(o.options)
	fields[limit] = c.maxOutput
	stream, err := o.client(fields).CreateChatCompletionStream(ctx, openAIRequest(c))
	if err != nil {
		if statusOf(err) == 0 && !isDown(err) {
			return refused("%s cannot take this request as a chat completion (%v); use another model", c.name, withoutURL(err))
		}
		return err
	}
	defer func() { _ = stream.Close() }()

	places := map[int]int{}
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if failure, ok := errors.AsType[*openai.APIError](err); ok {
			return inStream(fmt.Sprint(failure.Type, " ", failure.Code), failure.Message)
		}
		if err != nil {
			return err
		}
		r.fromOllama = r.fromOllama || chunk.SystemFingerprint == "fp_ollama"
		if chunk.Usage != nil {
			r.input, r.output = int64(chunk.Usage.PromptTokens), int64(chunk.Usage.CompletionTokens)
		}
		for _, choice := range chunk.Choices {
			readOpenAIChoice(choice, r, places)
		}
		if err := r.tooLong(); err != nil {
			return err
		}
	}
}

// readOpenAIChoice keeps in places where in the reply each index has its call.
func readOpenAIChoice(choice openai.ChatCompletionStreamChoice, r *reply, places map[int]int) {
	r.write(choice.Delta.Content, choice.Delta.ReasoningContent)
	for _, part := range choice.Delta.ToolCalls {
		index := 0
		if part.Index != nil {
			index = *part.Index
		}
		// Some servers give every call the same index, or none.
		at, begun := places[index]
		if !begun || (part.Function.Name != "" && part.ID != "" && part.ID != r.toolCalls[at].ID) {
			at, places[index] = len(r.toolCalls), len(r.toolCalls)
			r.toolCalls = append(r.toolCalls, model.ToolCall{ID: part.ID})
		}
		if part.Function.Name != "" {
			r.toolCalls[at].Name = part.Function.Name
		}
		r.addArguments(at, part.Function.Arguments)
	}
	switch reason := choice.FinishReason; {
	case r.ending == declined, choice.Delta.Refusal != "", reason == openai.FinishReasonContentFilter:
		r.ending = declined
	case reason == openai.FinishReasonLength:
		r.ending = cutOff
	case reason == "insufficient_system_resource", reason == "abort", reason == "error":
		r.ending = unfinished
	case reason != "" && reason != openai.FinishReasonNull:
		r.ending = complete
	}
}

func openAIRequest(c *call) openai.ChatCompletionRequest {
	r := openai.ChatCompletionRequest{Model: c.name}
	if c.quirks&noStreamOptions == 0 {
		r.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	if len(c.schema) > 0 {
		// Strict would refuse every schema that has an optional property.
		r.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "answer", Schema: c.schema},
		}
	} else if c.anyJSON {
		r.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	}
	for _, tool := range c.tools {
		r.Tools = append(r.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Help, Parameters: inlineRefs(tool.Schema)},
		})
	}
	for _, m := range c.messages {
		// The SDK leaves out empty content, and servers refuse a message with none.
		if m.Text != "" || len(m.Images) > 0 || len(m.ToolCalls) > 0 {
			r.Messages = append(r.Messages, openAIMessage(m))
		}
	}
	return r
}

func openAIMessage(m model.Message) openai.ChatCompletionMessage {
	message := openai.ChatCompletionMessage{Role: string(m.Role)}
	if len(m.Images) == 0 {
		message.Content = m.Text
	} else if m.Text != "" {
		message.MultiContent = []openai.ChatMessagePart{{Type: openai.ChatMessagePartTypeText, Text: m.Text}}
	}
	for _, image := range m.Images {
		message.MultiContent = append(message.MultiContent, openai.ChatMessagePart{
			Type:     openai.ChatMessagePartTypeImageURL,
			ImageURL: &openai.ChatMessageImageURL{URL: "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)},
		})
	}
	for _, call := range m.ToolCalls {
		message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
			ID: call.ID, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: call.Name, Arguments: string(call.Args)},
		})
	}
	if m.Answers != nil {
		message.ToolCallID = m.Answers.ID
	}
	return message
}

func (o *openAI) embed(ctx context.Context, p profile, texts []string) ([][]float32, int64, error) {
	resp, err := o.client(o.options).CreateEmbeddings(ctx, openai.EmbeddingRequest{Model: openai.EmbeddingModel(p.name), Input: texts})
	if err != nil {
		return nil, 0, err
	}
	vectors := make([][]float32, len(resp.Data))
	for _, one := range resp.Data {
		if one.Index >= 0 && one.Index < len(vectors) {
			vectors[one.Index] = one.Embedding
		}
	}
	return vectors, int64(resp.Usage.PromptTokens), nil
}

// withFields adds to a request's body. The SDK's own type has no place for a
// server's extensions, and leaves out a temperature of 0.
type withFields struct {
	next   *http.Client
	fields map[string]any
}

func (w withFields) Do(req *http.Request) (*http.Response, error) {
	if len(w.fields) == 0 {
		return w.next.Do(req)
	}
	var own map[string]json.RawMessage
	if err := json.NewDecoder(req.Body).Decode(&own); err != nil {
		return nil, err
	}
	all := maps.Clone(w.fields)
	for name, value := range own {
		all[name] = value
	}
	body, err := json.Marshal(all)
	if err != nil {
		return nil, err
	}
	whole, err := http.NewRequestWithContext(req.Context(), req.Method, req.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	whole.Header = req.Header
	return w.next.Do(whole)
}
