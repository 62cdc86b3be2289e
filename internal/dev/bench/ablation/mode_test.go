package main

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAModeIsMergedOntoItsBase(t *testing.T) {
	starter := fstest.MapFS{"topology.yaml": file(`
models: {default: {model: m, options: {top_k: 3, seed: 9}}}
nodes:
  - {id: a, when: x, config: &shared {schema: {z: 1, a: "2"}, prompt: " p\n\nq ", system: s}}
  - {id: b, config: *shared}
  - {id: c, config: {<<: *shared, system: own}}
  - {id: d}
`)}
	modes, err := loadModes(fstest.MapFS{
		"modes/1-less.yaml": file("{title: Less, base: 2-more, remove: [d], nodes: [{id: a, when: null, config: {system: null, schema: {y: 1}}}]}"),
		"modes/2-more.yaml": file("{title: More, nodes: [{id: a, watch: &w w}, {id: e, emit: *w}]}"),
	}, starter, "")
	require.NoError(t, err)
	assert.Equal(t, "Less", modes[0].title)
	assert.YAMLEq(t, `
models: {default: {model: m, options: {top_k: 3, seed: 1, temperature: 0}}}
nodes:
  - {id: a, watch: w, config: {schema: {y: 1}, prompt: " p\n\nq "}}
  - {id: b, config: {schema: {z: 1, a: "2"}, prompt: " p\n\nq ", system: s}}
  - {id: c, config: {schema: {z: 1, a: "2"}, prompt: " p\n\nq ", system: own}}
  - {id: e, emit: w}
`, string(modes[0].topology))
	assert.Regexp(t, `z: 1\s+a: "2"`, string(modes[0].topology), "a schema keeps its order")
	assert.Contains(t, string(modes[1].topology), "id: d")
}

func TestAFileReplacesTheModels(t *testing.T) {
	r := newRig(t, script)
	r.models = filepath.Join(t.TempDir(), "models.yaml")
	require.NoError(t, os.WriteFile(r.models, []byte("default: {model: mine, url: "+r.model.URL+"}"), 0o666))
	s, err := loadSuite(r.options, r.scenarios, r.starter)
	require.NoError(t, err)
	now, err := s.setup()
	require.NoError(t, err)
	assert.Equal(t, "mine", now.Model)

	require.NoError(t, os.WriteFile(r.models, []byte("models: {default: {model: mine}}"), 0o666))
	_, err = r.run(t.Context())
	assert.ErrorContains(t, err, "what goes under the models key")
}

func TestMistakesAreFoundBeforeAnyCall(t *testing.T) {
	for text, want := range map[string]string{
		"base: 1-plain":                       "is its own base",
		"base: gone":                          "modes/gone.yaml",
		"remove: [nobody]":                    `no node "nobody"`,
		"nodes: [{type: set}]":                "has no id",
		"titel: x":                            "titel",
		"nodes: [{id: report, type: promtp}]": "promtp",
	} {
		r := newRig(t, script)
		r.scenarios["modes/2-reuse.yaml"] = file(text)
		_, err := r.run(t.Context())
		assert.ErrorContains(t, err, want)
		assert.Empty(t, r.model.Calls())
	}
	r := newRig(t, script)
	r.incidents = "dsk"
	_, err := r.run(t.Context())
	assert.EqualError(t, err, `there is no incident "dsk"; choose from disk`)
	r.scenarios["incidents/disk.txtar"] = file(tinyIncident + "-- new/../../out --\n")
	_, err = r.run(t.Context())
	assert.ErrorContains(t, err, "belongs to no stage")
}
