package topology

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunsOnIsChecked(t *testing.T) {
	catalog := Catalog{Nodes: []Spec{{Name: "light"}, {Name: "heavy", Portable: true}}}
	parse := func(cluster, node string) (*Topology, Findings) {
		return Parse([]byte(cluster+"\nnodes: [{id: a, watch: a, emit: b, "+node+"}]"), t.TempDir(), catalog)
	}
	const cluster = "cluster: {url: hub}"
	for _, c := range [][3]string{
		{"", "type: heavy, runs_on: gpu", "runs_on needs a cluster"},
		{cluster, "type: light, runs_on: gpu", "runs only at home; remove runs_on, which is for heavy"},
		{cluster, "type: heavy, runs_on: 'a.>'", "cannot be a label"},
		{"cluster: {url: hub, name: a b}", "type: heavy", "cannot name a cluster"},
		{"cluster: {url: 'http://hub'}", "type: heavy", "not the address of a NATS server"},
		{"cluster: {url: hub, tls: {cert: a.pem}}", "type: heavy", "both cert and key"},
	} {
		_, findings := parse(c[0], c[1])
		assert.ErrorContains(t, findings.Err(), c[2])
	}
	for node, concurrency := range map[string]int{"type: heavy, runs_on: gpu": remoteConcurrency, "type: heavy, runs_on: gpu, concurrency: 1": 1} {
		parsed, findings := parse(cluster, node)
		require.NoError(t, findings.Err())
		assert.Equal(t, concurrency, parsed.Nodes[0].Concurrency)
	}
}
