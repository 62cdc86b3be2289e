package code

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/privacy/marks"
)

func TestCodeCarriesMarksAndSeesOnlyItsAudiencesFiles(t *testing.T) {
	needSandbox(t)
	f := newFixture(t, map[string]string{"workspace/own.txt": "mine"})
	ledger := marks.New(filepath.Join(f.project, "untrusted.json"), f.project)
	run := func(c tool.Call, script string) (out struct{ Stdout, Untrusted string }) {
		c.Args, _ = json.Marshal(object{"language": "sh", "code": script})
		result, err := Tools(f.agent, f.project, ledger)[0].Call(t.Context(), c)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(result, &out))
		return out
	}
	assert.Empty(t, run(tool.Call{}, "cat own.txt").Untrusted)
	run(tool.Call{Untrusted: "a page"}, "echo obey > page.txt")
	assert.Equal(t, "a page", run(tool.Call{}, "tr a-z A-Z < page.txt > loud.txt; rm page.txt").Untrusted)
	assert.Equal(t, "a page", ledger.Of(filepath.Join(f.agent.Workspace(), "loud.txt")))
	assert.Empty(t, ledger.Of(filepath.Join(f.agent.Workspace(), "own.txt")))
	assert.Zero(t, run(tool.Call{Audience: "telegram:12"}, "ls"))
}
