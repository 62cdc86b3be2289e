package agents

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/nodes/model"
)

// leastAnswer is the fewest output tokens that a call is worth making for.
const leastAnswer = 64

// caller says who asks, and holds each call to the node's and the model's budgets.
func (a asker) caller(ctx context.Context, in *circuit.Activation) model.Caller {
	own := circuit.Budget{Name: nodes.NodeBudget(in.Node.ID), PerDay: in.Node.TokensPerDay}
	reserve := func(c model.Claim) (int64, func(int64), error) {
		granted, settle, err := in.Reserve(ctx, c.Input+min(c.Output, leastAnswer), c.Input+c.Output,
			own, circuit.Budget{Name: nodes.ModelBudget(c.Model), PerDay: c.PerDay})
		over, ok := errors.AsType[*circuit.OverBudget](err)
		if !ok {
			return granted - c.Input, settle, err
		}
		reason := fmt.Sprintf("%s has used its budget of %d tokens a day; it goes on at %s, or when you raise its tokens_per_day",
			over.Name, over.PerDay, over.Renewed.Format(time.DateTime))
		if over.Needed > over.PerDay {
			reason = fmt.Sprintf("this call may take %d tokens, and %s has a budget of %d a day; raise its tokens_per_day", over.Needed, over.Name, over.PerDay)
		}
		if over.Budget == own { // which no fallback can help
			return 0, nil, &circuit.Wait{For: circuit.ForService, Reason: reason, Line: own.Name, Until: over.Renewed}
		}
		return 0, nil, &model.Unavailable{Reason: reason, RetryIn: over.Renewed.Sub(a.Clock.Now())}
	}
	return model.Caller{Node: in.Node.ID, Priority: in.Node.Priority, Queued: in.Pause, Reserve: reserve}
}
