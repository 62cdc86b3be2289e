package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/author/lint"
	"github.com/myelin/myelin/internal/project"
	"github.com/myelin/myelin/topology"
)

func TestTimerCost(t *testing.T) {
	const (
		hourly = `id: h, type: heartbeat, emit: a/tick, config: {interval_sec: 3600}`
		ask    = `id: ask, type: prompt, config: {prompt: x}, emit: out/*, watch: `
		back   = `id: back, type: fanout, watch: out/*, emit: a/*`
		step   = `id: step, watch: a/*, `
	)
	for _, c := range []struct {
		want  string
		nodes []string
	}{
		{"0", []string{hourly, ask + `inbox/*`}},
		{"24", []string{hourly, ask + `a/*`}},
		{"2", []string{`id: s, type: schedule, config: {cron: "0 8,20 * * mon"}`, ask + `schedule/*`}},
		{"48", []string{hourly, step + `type: fanout, emit: [b/1, b/2]`, ask + `b/*`}},
		{"24", []string{hourly, step + `type: switch, config: {condition_field: x}`, ask + `router/**`}},
		{"240", []string{hourly, step + `type: split, emit: b/*, config: {items: doc.x, max_parts: 10}`, ask + `b/*`}},
		{"24", []string{hourly, step + `type: split, emit: b/*, config: {items: doc.x}`, `id: g, type: gather, watch: b/*, emit: c/*`, ask + `c/*`}},
		{"72", []string{hourly, ask + `a/*, when: round <= 3`, back}},
		{"72", []string{hourly, ask + `a/*`, `id: j, type: switch, watch: out/*, config: {cases: [{when: round >= 3, emit: done/*}, {emit: a/*}]}`}},
		{`"ask" is on a cycle with no fixed last round`, []string{hourly, ask + `a/*`, back}},
		{`"ask" is on a cycle with no fixed last round`, []string{hourly, ask + `a/*, when: round < doc.n`, back}},
		// At the ticks 0, 12, 36, 84 and 180 of 288.
		{"5", []string{`id: h, type: heartbeat`, `id: g, type: goal_generator`}},
	} {
		source := "nodes: [{" + strings.Join(c.nodes, "}, {") + "}]"
		loaded, findings := topology.Parse([]byte(source), t.TempDir(), project.BuiltIn().Catalog(nil))
		require.Empty(t, findings, source)
		cost := lint.TimerCost(loaded)
		got := cost.Unbounded
		if cost.Most != nil {
			got = fmt.Sprint(*cost.Most)
		}
		assert.Equal(t, c.want, got, source)
	}
}
