// Package acp hands one turn of an agent to an outside program, over the Agent
// Client Protocol. It must not know how a prompt is made, nor who gives permission.
package acp

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/rs/zerolog"
)

// A Turn is one prompt for an outside agent.
type Turn struct {
	// Command is run in Workspace, with exactly Environ.
	Command   []string
	Environ   []string
	Workspace string
	Prompt    string
	// Stream, if set, gets the reply's text as it comes.
	Stream func(piece string)
	// Permit decides one request at a time, and may wait until its context ends.
	// Its error ends the turn. Without it, everything is refused.
	Permit func(context.Context, Request) (bool, error)
	Log    zerolog.Logger
}

// A Request is something that the agent does, or asks to do. It holds no id, so
// it is the same in every run.
type Request struct {
	Title string          `json:"title"`
	Kind  string          `json:"kind,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}

// A Reply is what came of a turn.
type Reply struct {
	Text string `json:"text"`
	// Calls are those that the agent reported or asked for, in order.
	Calls        []Request `json:"calls,omitempty"`
	InputTokens  int64     `json:"input_tokens,omitempty"`
	OutputTokens int64     `json:"output_tokens,omitempty"`
}

// ErrNotStarted marks a turn whose prompt was never sent, so that nothing was done.
var ErrNotStarted = errors.New("the outside agent did not start")
