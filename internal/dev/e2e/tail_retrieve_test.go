package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRetrieveCitesTheRightLinesOfALogThatWasRotated(t *testing.T) {
	t.Parallel()
	p := newProject(t, `mounts: {logs: {path: logs, tail: true}}
nodes:
  - {id: follow, type: fanout, watch: logs/app.log, emit: last.txt}
  - {id: find, type: retrieve, watch: "asks/*.json", emit: "found/*.json", config: {mount: logs, query: "{{.doc.about}}", limit: 1}}
  - {id: show, type: template, watch: "found/*.json", emit: "shown/*.txt", config: {template: "{{range .doc.evidence}}{{quote .}}{{end}}"}}
`)
	p.save("logs/app.log", "the pump started\n")
	p.finish()
	log := filepath.Join(p.dir, "logs", "app.log")
	require.NoError(t, os.Rename(log, log+".1"))
	p.save("logs/app.log", "the boiler overheated\n")
	p.finish()
	p.drop("asks/1.json", `{"about": "boiler overheated"}`)
	p.finish()
	assert.Equal(t, "the boiler overheated", p.read("shown/1.txt"))
}
