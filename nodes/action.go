package nodes

import (
	"encoding/json"
	"strings"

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
	// Untrusted names the source of a stranger's words in either, if any.
	Untrusted string `json:"untrusted,omitempty"`
}

// A Result is an action and its outcome: the content of results/result_*.json.
type Result struct {
	Action
	Outcome
}

// ResultOf reads a step that [Env.Call] recorded. It reports false for any other.
func ResultOf(step circuit.StepRecord) (r Result, ok bool) {
	ok = step.Kind == commandStep &&
		topology.DecodeJSON(step.Request, &r.Action) == nil && json.Unmarshal([]byte(step.Result), &r.Outcome) == nil
	return r, ok
}

// Said returns what a result's command said in a conversation, if it did.
func (r Result) Said() (text string, ok bool) {
	text = TextField(r.Kwargs, "text")
	return text, r.Status == Done && IsReply(r.Command) && text != ""
}

// AgentSend is the tool with which one agent writes to another.
const AgentSend = "agent.send"

// IsReply reports whether a command speaks to a person.
func IsReply(command string) bool { return strings.HasSuffix(command, ".send") && command != AgentSend }

// IsNotice reports whether a command speaks for the circuit itself, so that no model may have it.
func IsNotice(command string) bool { return strings.HasSuffix(command, ".notify") }
