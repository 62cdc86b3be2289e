package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALoopIsNamedWhileTheHeartbeatGoesOn(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
limits: {max_depth: 8, max_repeats: 20}
nodes:
  - {id: ping, type: fanout, watch: "a/*.json", emit: "b/*.json"}
  - {id: pong, type: fanout, watch: "b/*.json", emit: "a/*.json"}
  - {id: pulse, type: heartbeat, config: {interval_sec: 0.01}}
`)
	myelin := p.start()
	p.drop("a/ball.json", `{}`)
	report := p.doc("errors/ping/error_ball.json")
	assert.Contains(t, report["error"], "ping -> pong -> ping")
	assert.Contains(t, report["error"], "limits.max_depth")

	past := p.node("pulse").Done + 50
	p.eventually("the heartbeat is past both limits", func() bool { return p.node("pulse").Done > past })
	myelin.stop()
	ping, pong := p.node("ping"), p.node("pong")
	assert.EqualValues(t, 8, ping.Done+pong.Done)
	assert.Zero(t, ping.Pending+pong.Pending)
	assert.Zero(t, p.node("pulse").Failed)
}
