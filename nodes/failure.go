package nodes

import (
	"fmt"
	"time"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/circuit"
)

// Failures says which failed commands set a node's input aside. Each has its result all the same.
type Failures int

const (
	// CountUndelivered is for commands that may be anyone's guess. It counts an
	// outside effect that a service did not take, and no mistake in the call,
	// which a retry could not mend.
	CountUndelivered Failures = iota
	// CountAll is for a command that the author chose.
	CountAll
	// CountEffects leaves out the commands that only read.
	CountEffects
	// CountNone is for a circuit that deals with failures itself.
	CountNone
)

func (f Failures) count(spec tool.Spec, failure *tool.Failure) bool {
	switch f {
	case CountUndelivered:
		return failure.Retry != tool.RetryNever && spec.Outward()
	case CountEffects:
		return !spec.ReadOnly
	default:
		return f == CountAll
	}
}

// readPatience is the longest pause for a command that only reads, since other
// work tends to wait for its result, good or bad.
const readPatience = time.Minute

// again returns the error that brings about another attempt, if one is safe and may help.
func (c Call) again(in *circuit.Activation, failure *tool.Failure) error {
	if failure.Retry != tool.RetrySoon || in.LastAttempt() || c.Tool.Spec().ReadOnly && failure.RetryIn > readPatience {
		return nil
	}
	return circuit.RetryAfter(fmt.Errorf("%s failed: %s", c.Command, failure.Message), failure.RetryIn)
}
