package cmd

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/circuit"
)

func TestAForecastAllowsForLaterNodesAndSaysWhatWaits(t *testing.T) {
	split := &flow{NodeStatus: circuit.NodeStatus{ID: "split"}}
	f := &forecast{flows: []*flow{split, {NodeStatus: circuit.NodeStatus{ID: "ask"}, from: []*flow{split}}}}
	see := func(second int64, a, b circuit.NodeStatus) string {
		a.ID, b.ID = "split", "ask"
		f.observe(circuit.Status{Nodes: []circuit.NodeStatus{a, b}}, time.Unix(second, 0))
		return f.outlook().String()
	}
	require.Equal(t, "0 of about 200 inputs", see(0, circuit.NodeStatus{Pending: 100}, circuit.NodeStatus{}))
	require.Equal(t, "20 of about 400 inputs, 4m50s left", see(10, circuit.NodeStatus{Pending: 90, Done: 10}, circuit.NodeStatus{Pending: 20, Done: 10}))
	require.Equal(t, "110 of about 400 inputs; ask waits: no model",
		see(20, circuit.NodeStatus{Done: 100}, circuit.NodeStatus{Pending: 290, Blocked: 290, Done: 10, State: circuit.Waiting, Reason: "no model"}))
	require.False(t, f.outlook().moving)
}
