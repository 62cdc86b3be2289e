package nodes

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/circuit"
)

// Permit asks a person about a call: always, or if it changes the world outside
// and untrusted text may be behind it. The answer holds for these very arguments.
// A call that is denied gains a Refusal.
func (e Env) Permit(ctx context.Context, in *circuit.Activation, c *Call, always bool) error {
	if c.Refusal != "" {
		return nil
	}
	source := in.Untrusted()
	if !always && (source == "" || e.Unattended || !c.Tool.Spec().Outward() || c.answers(e.Tools)) {
		return nil
	}
	args, err := c.arguments()
	if err != nil {
		return err
	}
	question := fmt.Sprintf("%s wants to call %s with %s", in.Node.ID, c.Command, args)
	if source != "" {
		question += ", after untrusted text from " + source
	}
	approved, err := in.Approval(ctx, fmt.Sprintf("of %s %.6x", c.Step, sha256.Sum256(args)), question)
	if err == nil && !approved {
		c.Refusal = "a person denied this call"
	}
	return err
}

// answers reports whether the call only speaks in the conversation that it serves.
func (c Call) answers(tools tool.Set) bool {
	args, _ := c.Kwargs.(map[string]any)
	for name, value := range args {
		if name != "text" && (name != "session_id" || value != c.SessionID) {
			return false
		}
	}
	return c.Command == c.ReplyCommand(tools)
}

// request is what a tool is told of the activation that calls it.
func (c Call) request(in *circuit.Activation, key string) tool.Call {
	return tool.Call{Key: key, Source: c.Source, SessionID: c.SessionID, Untrusted: in.Untrusted()}
}
