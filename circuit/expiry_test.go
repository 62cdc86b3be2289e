package circuit_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/myelin/myelin/circuit"
)

func TestAnEventThatExpiresInAQueueIsSkippedUnlessItsWorkHasBegun(t *testing.T) {
	r := newRig(t, `{id: pass, watch: ["in/*"], emit: ["mid/*"]}`, `{id: n, watch: ["mid/*"], emit: ["out/*"]}`)
	r.label = func(path string, content []byte, now time.Time) circuit.Label {
		return circuit.Label{Expired: strings.HasPrefix(path, "in/") && string(content) == "brief" && now.After(epoch.Add(time.Minute))}
	}
	r.do["pass"] = func(_ context.Context, in *activation) (updates, error) {
		if in.Input.Key == "worked" {
			return in.ToEveryEmit([]byte("a result")), nil
		}
		return in.ToEveryEmit(in.Content()), nil
	}
	r.do["n"] = func(ctx context.Context, in *activation) (updates, error) {
		if in.Input.Key == "begun" {
			_, _ = in.Step(ctx, circuit.Step{Name: "ask", Do: func(context.Context, string) (circuit.Result, error) { return circuit.Result{}, nil }})
		}
		if until := epoch.Add(time.Hour); r.clock.Now().Before(until) {
			return nil, &circuit.Wait{For: circuit.ForClock, Until: until}
		}
		return in.ToEveryEmit(in.Content()), nil
	}
	r.run()
	for name, content := range map[string]string{"copied": "brief", "worked": "brief", "begun": "brief", "lasting": "no end"} {
		r.drop("in/"+name, content)
	}
	r.stop()
	r.open()
	r.put("in/queued", "brief")
	r.clock.Advance(time.Hour)
	r.run()
	assert.Equal(t, []string{"out/begun", "out/lasting", "out/worked"}, r.glob("out/*"))
	assert.Equal(t, 2, r.logged("expired in the node's queue"))

	r.drop("in/late", "brief")
	r.clock.Advance(time.Hour)
	r.carry(circuit.Operation{Kind: circuit.Feed, Node: "pass", Path: "in/late"})
	assert.Equal(t, "brief", r.file("out/late"))
}
