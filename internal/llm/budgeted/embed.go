package budgeted

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/nodes/model"
)

// Embed returns a vector for each text. The step records only the cost, since the
// caller keeps the vectors; so it is never found again. The model's errors come as they
// are, except that a budget with no room gives an [OverBudget].
func (c *Call) Embed(ctx context.Context, m model.Embedder, texts []string) (vectors [][]float32, err error) {
	_, err = c.In.Step(ctx, circuit.Step{
		Name: "embed", Kind: "embedding", Request: map[string]any{"texts": len(texts), "call": rand.Text()},
		Do: func(ctx context.Context, _ string) (result circuit.Result, err error) {
			var tokens int64
			if vectors, tokens, err = m.Embed(ctx, c.caller(ctx), texts); err == nil || tokens > 0 {
				result = circuit.Result{By: c.Model, Meters: circuit.Meters{circuit.MeterModelCalls: 1, circuit.MeterTokens: tokens}}
				if priced, ok := m.(interface{ Cost(input int64) int64 }); ok {
					result.Meters[nodes.MeterCost] = priced.Cost(tokens)
				}
			}
			if over, ok := errors.AsType[overModelBudget](err); ok {
				err = over.wait
			}
			return result, err
		},
	})
	return vectors, err
}
