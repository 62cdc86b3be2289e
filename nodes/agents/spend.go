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

// A purse holds the calls of one question to the node's and the model's budgets.
type purse struct {
	asker
	in *circuit.Activation
	// refused is the last budget that had no room, and pinched is set if the last
	// call was given less room than its model allows.
	refused *circuit.OverBudget
	pinched bool
}

func (p *purse) caller(ctx context.Context) model.Caller {
	node := p.in.Node
	own := circuit.Budget{Name: nodes.NodeBudget(node.ID), PerDay: node.TokensPerDay}
	reserve := func(c model.Claim) (int64, func(int64), error) {
		least := c.Input + min(c.Output, leastAnswer)
		if p.pinched { // that was too little
			least = c.Input + c.Output
		}
		granted, settle, err := p.in.Reserve(ctx, least, c.Input+c.Output, own, circuit.Budget{Name: nodes.ModelBudget(c.Model), PerDay: c.PerDay})
		over, ok := errors.AsType[*circuit.OverBudget](err)
		if !ok {
			p.pinched = err == nil && granted < c.Input+c.Output
			return granted - c.Input, settle, err
		}
		if p.refused = over; over.Budget == own { // which no fallback can help
			return 0, nil, budgetWait(over)
		}
		return 0, nil, &model.Unavailable{Reason: budgetWait(over).Reason, RetryIn: over.Renewed.Sub(p.Clock.Now())}
	}
	return model.Caller{Node: node.ID, Priority: node.Priority, Queued: p.in.Pause, Reserve: reserve}
}

// overBudget marks a wait for a budget, which `otherwise` does not stand in for.
type overBudget struct{ *circuit.Wait }

func (o overBudget) Unwrap() error { return o.Wait }

// budgetWait gives work that can never fit a line of its own, lest it hold up the rest.
func budgetWait(over *circuit.OverBudget) overBudget {
	wait := &circuit.Wait{For: circuit.ForService, Line: "budget of " + over.Name, Until: over.Renewed, Reason: fmt.Sprintf(
		"%s has used its budget of %d tokens a day; it goes on at %s, or when you raise its tokens_per_day",
		over.Name, over.PerDay, over.Renewed.Format(time.DateTime))}
	if over.Needed > over.PerDay {
		wait.Line = "a larger " + wait.Line
		wait.Reason = fmt.Sprintf("this call may take %d tokens, and %s has a budget of %d a day; raise its tokens_per_day", over.Needed, over.Name, over.PerDay)
	}
	return overBudget{wait}
}
