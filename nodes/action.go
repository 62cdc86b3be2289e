package nodes

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/topology"
)

// An Action is a command to be run: the content of actions/action_*.json.
type Action struct {
	Command string `json:"command"`
	Kwargs  any    `json:"kwargs"`
	Conversation
	// Continue says that the result is needed to go on.
	Continue bool `json:"continue"`
	// Confirm is said in the conversation once the command has succeeded.
	Confirm string `json:"confirm,omitempty"`
}

// The values of [Outcome.Status].
const (
	Done   = "done"
	Failed = "failed"
)

// An Outcome is how a command ended.
type Outcome struct {
	Status string          `json:"status"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
}

// A Result is an action and its outcome: the content of results/result_*.json.
type Result struct {
	Action
	Outcome
}

// commandStep is the kind of the steps that [Env.Run] records.
const commandStep = "command"

// Run runs an action's command, once. A command that fails, or does not exist,
// gives a result too, so that the circuit can respond to it.
func (e Env) Run(ctx context.Context, in *circuit.Activation, a Action) (Result, error) {
	result, err := e.step(ctx, in, a.Command, a)
	if err == nil && result.Status == Done && a.Confirm != "" {
		_, err = e.step(ctx, in, "confirm", a.Reply(e.Tools, a.Confirm))
	}
	return result, err
}

func (e Env) step(ctx context.Context, in *circuit.Activation, name string, a Action) (Result, error) {
	if a.Kwargs == nil {
		a.Kwargs = map[string]any{}
	}
	t := e.Tools[a.Command]
	recorded, err := in.Step(ctx, circuit.Step{
		Name: name, Kind: commandStep, Request: a, Effect: true, Idempotent: t == nil || t.Spec().Idempotent,
		Do: func(ctx context.Context, key string) (circuit.Result, error) {
			outcome, err := e.call(ctx, t, a, key)
			if err != nil {
				return circuit.Result{}, err
			}
			if outcome.Status == Failed {
				e.Log.Warn().Str("command", a.Command).Str("error", outcome.Error).Msg("command failed")
			}
			value, err := json.Marshal(outcome)
			return circuit.Result{Value: value}, err
		},
	})
	if err != nil {
		return Result{}, err
	}
	result := Result{Action: a}
	err = json.Unmarshal(recorded, &result.Outcome)
	return result, err
}

func (e Env) call(ctx context.Context, t tool.Tool, a Action, key string) (Outcome, error) {
	if t == nil {
		return Outcome{Status: Failed, Error: topology.UnknownCommand(a.Command, e.Tools.Names()).Error()}, nil
	}
	args, err := json.Marshal(a.Kwargs)
	if err != nil {
		return Outcome{}, err
	}
	value, err := t.Call(ctx, tool.Call{Key: key, Args: args, Source: a.Source, SessionID: a.SessionID})
	if failure, ok := errors.AsType[*tool.Failure](err); ok {
		return Outcome{Status: Failed, Error: failure.Message}, nil
	}
	if pending, ok := errors.AsType[*tool.Pending](err); ok {
		wait := &circuit.Wait{For: circuit.ForWork, Reason: pending.Reason, Until: e.Clock.Now().Add(pending.RetryIn)}
		if wait.Line, _, _ = strings.Cut(a.Command, "."); pending.Down {
			wait.For = circuit.ForService
		}
		return Outcome{}, wait
	}
	if errors.Is(err, tool.ErrOutcomeUnknown) {
		return Outcome{}, unknownOutcome{err}
	}
	return Outcome{Status: Done, Result: value}, err
}

// unknownOutcome tells the kernel what a tool, which does not know it, has said.
type unknownOutcome struct{ error }

func (unknownOutcome) Is(target error) bool { return target == circuit.ErrOutcomeUnknown }

// ResultOf reads a step that [Env.Run] recorded. It reports false for any other.
func ResultOf(step circuit.StepRecord) (r Result, ok bool) {
	ok = step.Kind == commandStep &&
		topology.DecodeJSON(step.Request, &r.Action) == nil && json.Unmarshal([]byte(step.Result), &r.Outcome) == nil
	return r, ok
}

// Said returns what a result's command said in a conversation, if it did.
func (r Result) Said() (text string, ok bool) {
	text = TextField(r.Kwargs, "text")
	return text, r.Status == Done && strings.HasSuffix(r.Command, ".send") && text != ""
}
