package nodes_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/author/harness"
	"github.com/myelin/myelin/internal/project"
)

// requirePasses runs one case, written as an author would, on a topology of built-in types.
func requirePasses(t *testing.T, topology, test string) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, harness.Folder), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, project.TopologyFile), []byte(topology), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, harness.Folder, "one.yaml"), []byte(test), 0o600))
	cases, err := harness.Find(dir, nil)
	require.NoError(t, err)
	require.Len(t, cases, 1)
	require.Empty(t, cases[0].Run(t.Context(), dir, project.BuiltIn()).Failures)
}

func TestSetGivesAFieldNull(t *testing.T) {
	requirePasses(t, `
nodes:
  - {id: blank, type: set, watch: "inbox/*.json", emit: "out/*.json", config: {steps: [{email: null, n: doc.n + 1}]}}
`, `
cases:
  - name: the old value goes
    steps:
      - write: {inbox/a.json: {email: a@example.com, n: 1}}
      - expect: {files: {out/a.json: {equals: {email: null, n: 2}}}}
`)
}

func TestAnExpanderTakesOnlyWhatItsSchemaChecked(t *testing.T) {
	requirePasses(t, `
nodes:
  - {id: expand, type: expander, config: {commands: [alarm.list]}}
`, `
cases:
  - name: keys in another letter case are passed over
    model:
      reply: '{"actions": [{"command": "alarm.list", "kwargs": {}, "Command": "alarm.cancel", "KWARGS": {"id": "1"}}], "Actions": [{}, {}]}'
    steps:
      - write: {plans/plan_1.json: {goal: list the alarms}}
      - expect: {files: {actions/action_1.json: {where: 'doc.command == "alarm.list" && len(doc.kwargs) == 0'}}}
`)
}
