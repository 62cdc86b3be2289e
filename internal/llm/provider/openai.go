package provider

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync/atomic"
)

// openAI speaks Chat Completions, which most other servers have copied. It uses
// no SDK, because their types drop the fields that those servers want back.
type openAI struct {
	remote
	served      cached[profile]
	notLlamaCpp atomic.Bool
}

func newOpenAI(s settings, client *http.Client) *openAI {
	header := http.Header{}
	if s.key != "" {
		header.Set("Authorization", "Bearer "+s.key)
	}
	return &openAI{remote: remote{s, client, header}}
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

func (o *openAI) forget() {
	o.served.forget()
	o.notLlamaCpp.Store(false)
}

// onlyModel makes no choice among several, since their prices are unknown.
func (o *openAI) onlyModel(ctx context.Context) (profile, error) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	var list struct{ Data []struct{ ID string } }
	if err := o.send(ctx, o.address.base()+"/models", nil, into(&list)); err != nil {
		return profile{}, o.explain(err, profile{name: "the list of models"}, 0)
	}
	if len(list.Data) != 1 {
		return profile{}, needsPerson("the server at %s has %d models; name one as `model` under `models`", o.address, len(list.Data))
	}
	return profile{name: list.Data[0].ID, context: o.context}, nil
}

func (o *openAI) chat(ctx context.Context, c *call, r *reply) error {
	if len(c.tools) > 0 && o.dropsTools(ctx, c.name) {
		return errDropsTools
	}
	fields := openAIRequest(c)
	o.addOptions(fields)
	// Other servers ignore the newer name, and would write without a limit.
	limit := "max_tokens"
	if o.official || c.quirks&noMaxTokens != 0 {
		limit = "max_completion_tokens"
	}
	fields[limit] = c.maxOutput
	return o.send(ctx, o.address.base()+"/chat/completions", fields, func(body io.Reader) error { return readOpenAI(body, r) })
}

func (o *openAI) embed(ctx context.Context, p profile, texts []string) ([][]float32, int64, error) {
	fields := object{"model": p.name, "input": texts}
	o.addOptions(fields)
	var resp struct {
		Data []struct {
			// Gemini leaves out an index of 0.
			Index     *int
			Embedding []float32
		}
		Usage openAIUsage
	}
	if err := o.send(ctx, o.address.base()+"/embeddings", fields, into(&resp)); err != nil {
		return nil, 0, err
	}
	vectors := make([][]float32, len(resp.Data))
	for at, one := range resp.Data {
		if one.Index != nil {
			at = *one.Index
		}
		if at >= 0 && at < len(vectors) {
			vectors[at] = one.Embedding
		}
	}
	return vectors, max(resp.Usage.Prompt, resp.Usage.Total), nil
}

// into reads a reply that is one JSON value. OpenRouter can put a failure there.
func into(value any) func(io.Reader) error {
	return func(body io.Reader) error {
		data, err := io.ReadAll(body)
		if err != nil {
			return err
		}
		if reportsFailure(data) {
			return inStream(data)
		}
		return json.Unmarshal(data, value)
	}
}
