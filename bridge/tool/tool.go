// Package tool is what a node knows of anything that it can call: an app's
// command, or a tool of an agent. It is a leaf: it knows no app, no circuit and
// no file.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"
)

// A Tool does one thing in the world.
type Tool interface {
	Spec() Spec
	// Call returns a JSON value. An error is a [*Failure], a [*Pending], or
	// wraps [ErrOutcomeUnknown]. Any other is trouble on the way there: nothing
	// was done, and another attempt is worth making.
	Call(ctx context.Context, c Call) (json.RawMessage, error)
}

// A Spec describes a tool to authors and to models.
type Spec struct {
	Name, Help string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	// Idempotent says that a call that was cut off may be made again with the
	// same key.
	Idempotent bool
}

// A Call is one request to a tool.
type Call struct {
	// Key is the same on every attempt at this call, and is safe as a file name.
	Key  string
	Args json.RawMessage
	// Source and SessionID name the conversation that the call serves, if any.
	Source, SessionID string
}

// A Set holds tools by name.
type Set map[string]Tool

// Names returns the tools' names, sorted.
func (s Set) Names() []string { return slices.Sorted(maps.Keys(s)) }

// Idempotent declares that t may be called again with the same key.
func Idempotent(t Tool) Tool { return idempotent{t} }

type idempotent struct{ Tool }

func (t idempotent) Spec() Spec {
	spec := t.Tool.Spec()
	spec.Idempotent = true
	return spec
}

// Pending says that there is no result yet. Ask again later, with the same key.
type Pending struct {
	// Reason completes "it waits because ...", with the cure if there is one.
	Reason string
	// Down is set when nothing is serving the tool.
	Down    bool
	RetryIn time.Duration
}

func (p *Pending) Error() string { return p.Reason }

// A Failure says that the call ran, or was refused, and failed for good.
type Failure struct{ Message string }

func (f *Failure) Error() string { return f.Message }

// ErrOutcomeUnknown marks a call that was cut off, and may or may not have had
// its effect.
var ErrOutcomeUnknown = errors.New("outcome unknown")
