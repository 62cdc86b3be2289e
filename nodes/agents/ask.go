package agents

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/nodes/model"
	"github.com/myelin/myelin/topology"
)

// asksPerAttempt is how often a model is asked before the attempt fails.
const asksPerAttempt = 3

// modelConfig is the part of a config that every type here has.
type modelConfig struct {
	Model topology.ModelName `yaml:"model" default:"default" help:"a name under models"`
}

// An asker puts questions to one model, each as a recorded step.
type asker struct {
	nodes.Env
	name string
}

func (c modelConfig) asker(env nodes.Env) asker { return asker{env, string(c.Model)} }

// A question is a request, and the schema that its answer must meet, if any.
type question struct {
	system, user string
	images       []model.Image
	schema       *topology.Schema
	// offer, if set, is a narrower schema that the server is asked to hold the model to.
	offer *topology.Schema
}

// invalid is the error for an answer that breaks its schema.
type invalid struct {
	answer string
	fault  error
}

func (e *invalid) Error() string {
	return "the model's answer does not fit the schema: " + e.fault.Error()
}

// ask returns the answer to q. An invalid one is asked for again, with its fault.
// Every try is the same step, so that a valid answer is found again at once.
func (a asker) ask(ctx context.Context, in *circuit.Activation, q question) (answer []byte, err error) {
	funds := &purse{asker: a, in: in}
	first := model.Request{Messages: []model.Message{{Role: model.User, Text: q.user, Images: q.images}}, Caller: funds.caller(ctx)}
	if q.system != "" {
		first.Messages = slices.Insert(first.Messages, 0, model.Message{Role: model.System, Text: q.system})
	}
	if q.schema != nil {
		first.Schema = cmp.Or(q.offer, q.schema).JSON()
	}
	var identity func(context.Context) (string, error)
	if m, ok := a.Models[a.name].(model.Identifier); ok {
		identity = m.Identity
	}
	request := first
	for range asksPerAttempt {
		answer, err = in.Step(ctx, circuit.Step{
			Name: "ask " + a.name, Kind: "model", Request: recorded(first), Identity: identity,
			Do: func(ctx context.Context, _ string) (circuit.Result, error) { return funds.call(ctx, request, q.schema) },
		})
		bad, ok := errors.AsType[*invalid](err)
		if !ok && err != nil && funds.pinched && funds.refused == nil && ctx.Err() == nil && !errors.As(err, new(*circuit.Wait)) {
			continue // the budget may have cut the answer off, and then the work is to wait for it
		}
		if !ok {
			break
		}
		request.Messages = append(slices.Clip(first.Messages),
			model.Message{Role: model.Assistant, Text: bad.answer},
			model.Message{Role: model.User, Text: fmt.Sprintf("That answer is not valid: %v\nAnswer again, with the corrected JSON only.", bad.fault)})
	}
	return answer, err
}

// recorded is a request with hashes for its images, which the journal has already.
func recorded(request model.Request) model.Request {
	request.Messages = slices.Clone(request.Messages)
	for i, m := range request.Messages {
		request.Messages[i].Images = nil
		for _, image := range m.Images {
			sum := sha256.Sum256(image.Data)
			request.Messages[i].Images = append(request.Messages[i].Images, model.Image{MediaType: image.MediaType, Data: sum[:]})
		}
	}
	return request
}

// askFor is ask for an answer that is decoded into v.
func (a asker) askFor(ctx context.Context, in *circuit.Activation, q question, v any) error {
	answer, err := a.ask(ctx, in, q)
	if err != nil {
		return err
	}
	return topology.DecodeJSON(answer, v)
}

func (p *purse) call(ctx context.Context, request model.Request, schema *topology.Schema) (result circuit.Result, err error) {
	answer, err := p.Models[p.name].Chat(ctx, request)
	if tokens := answer.InputTokens + answer.OutputTokens; err == nil || tokens > 0 {
		result = circuit.Result{Value: []byte(answer.Text), By: cmp.Or(answer.Name, p.name), Makeshift: answer.Fallback, Meters: circuit.Meters{
			circuit.MeterModelCalls: 1, circuit.MeterTokens: tokens, nodes.MeterOutputTokens: answer.OutputTokens, nodes.MeterCost: answer.Cost,
		}}
	}
	if down, ok := errors.AsType[*model.Unavailable](err); ok {
		if p.refused != nil && down.Reason == budgetWait(p.refused).Reason {
			return result, budgetWait(p.refused)
		}
		wait := &circuit.Wait{For: circuit.ForService, Reason: down.Reason, Line: "model " + p.name, Until: p.Clock.Now().Add(down.RetryIn)}
		if down.NeedsPerson {
			wait.For = circuit.ForPerson
		}
		return result, wait
	}
	if _, ok := errors.AsType[*model.Refused](err); ok {
		return result, circuit.Permanent(err)
	}
	if err != nil || schema == nil {
		return result, err
	}
	var doc any
	if err = topology.DecodeJSON(result.Value, &doc); err == nil {
		err = schema.Validate(doc)
	}
	if err != nil {
		return result, &invalid{answer.Text, err}
	}
	return result, nil
}
