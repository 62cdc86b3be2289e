package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASavedSchemaIsTakenUp(t *testing.T) {
	t.Parallel()
	p := newProject(t, `nodes: [{id: copy, type: fanout, watch: "in/*.json", emit: "out/*.json", input_schema: order.json, retries: 0}]`)
	schema := filepath.Join(p.dir, "order.json")
	require.NoError(t, os.WriteFile(schema, []byte(`{}`), 0o600))
	myelin := p.start()
	p.drop("in/a.json", "{}")
	p.read("out/a.json")

	require.NoError(t, os.WriteFile(schema, []byte(`{"required": ["total"]}`), 0o600))
	myelin.awaitReloads(1)
	p.drop("in/b.json", "{}")
	p.eventually("it is set aside", func() bool { return p.node("copy").Failed == 1 })
	assert.False(t, p.exists("out/b.json"))
	myelin.stop()
}
