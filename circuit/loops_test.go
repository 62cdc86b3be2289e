package circuit_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/myelin/myelin/circuit"
)

const (
	ping = `{id: ping, watch: ["a/*"], emit: ["b/*"]}`
	pong = `{id: pong, watch: ["b/*"], emit: ["a/*"]}`
)

func TestRoundBoundsALoop(t *testing.T) {
	r := newRig(t, ping, `{id: pong, watch: ["b/*"], emit: ["a/*"], when: round <= 3}`)
	r.run()
	r.drop("a/x", "")
	assert.Len(t, r.got("pong"), 3)
	assert.Zero(t, r.SetAside())
}

func TestALoopIsStoppedAndWakesNobody(t *testing.T) {
	for limit, runs := range map[string]int{"max_depth": 6, "max_repeats": 8} {
		t.Run(limit, func(t *testing.T) {
			r := newRig(t, ping, pong, `{id: alarm, watch: ["errors/**"]}`)
			r.limits += fmt.Sprintf(", %s: 6", limit)
			r.run()
			r.drop("a/x", "")
			assert.Len(t, r.received.all(), runs)
			assert.Contains(t, r.only("errors/*/*"), "ping -> pong -> ping")
			assert.Contains(t, r.only("errors/*/*"), "limits."+limit)
		})
	}
}

func TestAStoppedLoopLeavesTheWorkAheadOfItParked(t *testing.T) {
	r := newRig(t, oneNode, `{id: m, watch: ["out/*"]}`)
	r.limits += ", max_depth: 1"
	r.do["m"] = func(context.Context, *activation) (updates, error) {
		return nil, &circuit.Wait{Reason: "not yet", Until: epoch.Add(time.Hour)}
	}
	r.run()
	r.drop("out/a", "waits")
	r.drop("in/a", "too deep")
	assert.Equal(t, 1, r.SetAside())
	assert.Equal(t, []string{"out/a=waits"}, r.got("m"))
}
