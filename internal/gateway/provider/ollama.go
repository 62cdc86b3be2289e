package provider

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"github.com/myelin/myelin/nodes/model"
)

// ollama is one model on one Ollama server.
type ollama struct {
	settings
	client *api.Client

	// The slot guards these.
	profile *profile
	retryIn time.Duration
}

func newOllama(s settings) *ollama {
	return &ollama{settings: s, client: api.NewClient(s.address.url, newHTTPClient())}
}

func (o *ollama) Address() string { return o.address.server() }

func (o *ollama) Describe(ctx context.Context) (Info, error) {
	p, err := o.resolve(ctx)
	return Info{Name: p.name, Identity: p.name, MaxOutput: defaultPredict}, err
}

func (o *ollama) Embed(context.Context, []string) ([][]float32, int64, error) {
	return nil, 0, &model.Refused{Reason: "no embeddings"}
}

func (o *ollama) Pull(context.Context, func(string, int64, int64)) error {
	return &model.Refused{Reason: "cannot pull"}
}

func (o *ollama) Chat(ctx context.Context, req model.Request, _ int64) (model.Answer, error) {
	answer, err := o.chat(ctx, req)
	return answer, o.finish(ctx, err)
}

func (o *ollama) chat(ctx context.Context, req model.Request) (model.Answer, error) {
	if o.profile == nil {
		p, err := o.resolve(ctx)
		if err != nil {
			return model.Answer{}, err
		}
		o.profile = &p
	}
	p := *o.profile
	request := o.request(p, req)

	var (
		answer            = model.Answer{Model: p.name}
		content, thinking strings.Builder
		done              bool
		doneReason        string
	)
	err := o.client.Chat(ctx, request, func(r api.ChatResponse) error {
		content.WriteString(r.Message.Content)
		thinking.WriteString(r.Message.Thinking)
		if r.Done {
			done, doneReason = true, r.DoneReason
			answer.InputTokens, answer.OutputTokens = int64(r.PromptEvalCount), int64(r.EvalCount)
		} else {
			// Only the last piece has counts. Until it comes, a piece is about a token.
			answer.OutputTokens++
		}
		return nil
	})
	switch {
	case err != nil:
		return answer, o.explain(err, p)
	case !done:
		return answer, fmt.Errorf("%s stopped before it finished its answer; see the log of Ollama at %s", p.name, o.address)
	case doneReason == "length":
		return answer, fmt.Errorf("the answer of %s was cut off after %d tokens; ask for less, or raise `options.num_predict` (%v) or `context` (%d) under `models`",
			p.name, answer.OutputTokens, request.Options["num_predict"], p.context)
	}
	answer.Text = answerText(content.String(), thinking.String(), req.Schema)
	if answer.Text == "" {
		return answer, fmt.Errorf("%s gave an empty answer; if it does so again, reword the prompt or use another model", p.name)
	}
	return answer, nil
}

func (o *ollama) request(p profile, req model.Request) *api.ChatRequest {
	r := &api.ChatRequest{
		Model:  p.name,
		Format: req.Schema,
		// Without these two, Ollama silently drops what does not fit.
		Truncate: new(false),
		Shift:    new(false),
		Options: map[string]any{
			"num_ctx":     p.context,
			"num_predict": max(1, min(defaultPredict, p.context/2)),
		},
	}
	maps.Copy(r.Options, o.options)
	if p.canSkipThinking {
		r.Think = &api.ThinkValue{Value: false}
	}
	for _, m := range req.Messages {
		r.Messages = append(r.Messages, api.Message{Role: string(m.Role), Content: m.Text})
	}
	return r
}
