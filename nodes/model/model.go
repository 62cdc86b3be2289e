// Package model is what a node knows of a language model. It is a leaf: it
// knows no provider, no circuit and no file.
package model

import (
	"context"
	"encoding/json"
	"time"
)

// A Model answers a conversation.
type Model interface {
	// Chat makes one call. An error is an [*Unavailable], a [*Refused], or a
	// failure that another try may mend. The answer that comes with an error
	// still counts the tokens that were spent.
	Chat(ctx context.Context, req Request) (Answer, error)
}

// Default is the name of the model that a node uses when it names none.
const Default = "default"

// A Set holds a project's models by their names under `models`.
type Set map[string]Model

// A Role says who speaks in a [Message].
type Role string

// The speakers of a conversation.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
)

// A Message is one turn of a conversation.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
}

// A Request is all that an answer depends on, apart from the model itself.
type Request struct {
	Messages []Message `json:"messages"`
	// Schema is a JSON Schema that constrains the answer. The caller still
	// validates, since a server may enforce only a part of it.
	Schema json.RawMessage `json:"schema,omitempty"`
	// Queued, if set, is called when the call has to wait its turn. The
	// function that it returns is called when the turn has come.
	Queued func(reason string) (done func()) `json:"-"`
}

// An Answer is a model's finished reply, without its reasoning.
type Answer struct {
	Text string `json:"text"`
	// Model is the provider's name for the model that answered.
	Model        string `json:"model"`
	InputTokens  int64  `json:"input_tokens"`
	OutputTokens int64  `json:"output_tokens"`
}

// Unavailable says that no model can answer now, through no fault of the
// request. The work should wait.
type Unavailable struct {
	// Reason names the cause and the cure.
	Reason string
	// RetryIn is how long to wait before asking again.
	RetryIn time.Duration
	// NeedsPerson is set when waiting alone is unlikely to help, as with a
	// model that was never pulled.
	NeedsPerson bool
}

func (e *Unavailable) Error() string { return e.Reason }

// Refused says that the request can never be answered as it is, such as a
// prompt that is longer than the context.
type Refused struct {
	// Reason names the cause and the cure.
	Reason string
}

func (e *Refused) Error() string { return e.Reason }
