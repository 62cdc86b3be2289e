// Package gateway turns a project's model configs into models that answer. It
// knows providers, their servers and the ways in which they fail. It must not
// know the circuit, a node or a file, and it neither validates an answer nor
// asks again: both are the caller's job.
package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/myelin/myelin/nodes/model"
)

// Suggested is the model to pull when there is none.
const Suggested = "qwen3:4b"

// New makes a model for each config, and opens no connection. With no configs
// the set has only [model.Default], made from an empty [Config]. Equal configs
// share one model, and the models of one server take turns.
func New(configs map[string]Config, env func(string) (string, bool)) (model.Set, error) {
	if len(configs) == 0 {
		configs = map[string]Config{model.Default: {}}
	}
	var (
		set    = model.Set{}
		shared = map[string]*ollama{}
		slots  = map[string]slot{}
		errs   []error
	)
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		s, err := configs[name].settle(env)
		if err != nil {
			errs = append(errs, fmt.Errorf("model %q: %w", name, err))
			continue
		}
		key, err := json.Marshal([]any{s.address.url.String(), s.model, s.context, s.options})
		if err != nil {
			errs = append(errs, fmt.Errorf("model %q: options cannot be sent (%w); use numbers, text and lists", name, err))
			continue
		}
		server := s.address.server()
		if slots[server] == nil {
			slots[server] = newSlot()
		}
		if shared[string(key)] == nil {
			shared[string(key)] = newOllama(s, slots[server])
		}
		set[name] = shared[string(key)]
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return set, nil
}

// Probe says which model c resolves to on its server, or returns the
// [*model.Unavailable] that Chat would. It loads no model and spends no token.
func Probe(ctx context.Context, c Config, env func(string) (string, bool)) (name string, err error) {
	s, err := c.settle(env)
	if err != nil {
		return "", err
	}
	o := newOllama(s, newSlot())
	p, err := o.resolve(ctx)
	if err == nil && !p.shown {
		err = o.confirm(ctx, p.name)
	}
	if err != nil {
		return "", o.finish(ctx, err)
	}
	return p.name, nil
}

// Check says what is wrong with c itself, and asks no server.
func (c Config) Check(env func(string) (string, bool)) error {
	_, err := c.settle(env)
	return err
}
