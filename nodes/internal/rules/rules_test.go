package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/topology"
)

func TestPastedTextMatchesWhatWasTyped(t *testing.T) {
	set, err := Parse([]byte(`[{"pattern": "caf\u00e9 noir", "confidence": "0.9", "response": "oui"}]`))
	require.NoError(t, err)
	event := topology.File{Path: "event.json", Content: []byte(`{"payload": {"text": "Cafe\u0301\u00a0noir"}}`)}
	_, ok, err := set.Answer(&topology.Scope{File: event}, 0.7, nil)
	require.NoError(t, err)
	assert.True(t, ok)
}
