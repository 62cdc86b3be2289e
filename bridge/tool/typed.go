package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/myelin/myelin/internal/base/arguments"
	"github.com/myelin/myelin/internal/base/wording"
)

// New makes a tool of a function. The schema follows from A: a field's `json`
// tag names it, `omitempty` makes it optional, and its `jsonschema` tag
// describes it. Arguments that do not fit are a [*Failure], and never reach run.
//
// New panics if A has no JSON form, which is a mistake in the program.
func New[A, R any](name, help string, run func(context.Context, Call, A) (R, error)) Tool {
	known, ok := derived.Load(reflect.TypeFor[A]())
	if !ok {
		schema, checker, err := derive[A]()
		if err != nil {
			panic(fmt.Sprintf("tool %s: its arguments have no JSON Schema: %v", name, err))
		}
		known, _ = derived.LoadOrStore(reflect.TypeFor[A](), derivation{schema, checker})
	}
	args := known.(derivation)
	return &typed[A, R]{spec: Spec{Name: name, Help: help, Schema: args.schema}, checker: args.checker, run: run}
}

// derived holds the arguments of each type, since an agent's tools are made for each turn.
var derived sync.Map

type derivation struct {
	schema  json.RawMessage
	checker *jsonschema.Resolved
}

func derive[A any]() (json.RawMessage, *jsonschema.Resolved, error) {
	schema, err := jsonschema.For[A](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			// Left alone, raw JSON would be described as a list of bytes.
			reflect.TypeFor[json.RawMessage](): {},
			reflect.TypeFor[NumberOrText]():    {Types: []string{"string", "number"}},
		},
	})
	if err != nil {
		return nil, nil, err
	}
	checker, err := schema.Resolve(nil)
	if err != nil {
		return nil, nil, err
	}
	text, err := json.Marshal(schema)
	return text, checker, err
}

type typed[A, R any] struct {
	spec    Spec
	checker *jsonschema.Resolved
	run     func(context.Context, Call, A) (R, error)
}

func (t *typed[A, R]) Spec() Spec { return t.spec }

func (t *typed[A, R]) Call(ctx context.Context, c Call) (json.RawMessage, error) {
	args, err := t.decode(c.Args)
	if err != nil {
		return nil, &Failure{Message: fmt.Sprintf("the arguments do not fit %s: %v", t.spec.Name, err)}
	}
	result, err := t.run(ctx, c, args)
	if err != nil {
		return nil, err
	}
	out, err := wording.JSON(result)
	if err != nil {
		return nil, &Failure{Message: fmt.Sprintf("%s ran, but its result is not JSON: %v", t.spec.Name, err)}
	}
	return out, nil
}

func (t *typed[A, R]) decode(text json.RawMessage) (args A, err error) {
	text = arguments.OmitBlanks(t.spec.Schema, text)
	var doc any
	if err := json.Unmarshal(text, &doc); err != nil {
		return args, err
	}
	if err := t.checker.Validate(doc); err != nil {
		return args, err
	}
	err = json.Unmarshal(text, &args)
	return args, err
}
