package provider

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSmallestLocalChatModel(t *testing.T) {
	s := newStub(t).on("tags", says(200, `{"models":[
		{"name":"large","size":900},
		{"name":"small","size":500},
		{"name":"all-minilm","size":40,"details":{"family":"bert"}},
		{"name":"qwen3-embedding","size":60},
		{"name":"big:120b-cloud","size":1},
		{"name":"alias","size":2,"remote_host":"elsewhere"}]}`))
	for _, show := range []http.HandlerFunc{
		http.NotFound,
		func(w http.ResponseWriter, r *http.Request) {
			var req struct{ Model string }
			assert.NoError(t, json.NewDecoder(r.Body).Decode(&req))
			if req.Model == "all-minilm" || req.Model == "qwen3-embedding" {
				says(200, `{"capabilities":["embedding"]}`)(w, r)
				return
			}
			says(200, chatModel)(w, r)
		},
	} {
		name, err := probe(t, Config{URL: s.on("show", show).URL}, nil)
		require.NoError(t, err)
		assert.Equal(t, "small", name)
	}
}

func TestModelIsResolvedAgainUntilThereIsOne(t *testing.T) {
	s := newStub(t).on("tags", says(200, `{"models":[]}`))
	m := open(t, Config{URL: s.URL})
	_, err := m.Chat(t.Context(), hello, 0)
	require.ErrorContains(t, err, "`ollama pull "+Suggested+"`")
	assert.Equal(t, "person", outcome(err))

	s.on("tags", says(200, `{"models":[{"name":"first"}]}`))
	assert.Equal(t, "first", s.sent(t, m, hello)["model"])

	s.on("tags", says(200, `{"models":[{"name":"second"}]}`)).on("chat", says(404, noModel))
	_, err = m.Chat(t.Context(), hello, 0)
	assert.Equal(t, "person", outcome(err))
	assert.Equal(t, "second", s.on("chat", says(200, finished)).sent(t, m, hello)["model"])
}

func TestProbeAgreesWithChat(t *testing.T) {
	for name, tc := range map[string]struct {
		show, chat  http.HandlerFunc
		model, path string
		outcome     string
	}{
		"present":          {says(200, chatModel), says(200, finished), "m", "", "answer"},
		"present, no show": {http.NotFound, says(200, finished), "m", "", "answer"},
		"missing":          {says(404, noModel), nil, "x", "", "person"},
		"missing, no show": {http.NotFound, says(404, noModel), "x", "", "person"},
		"embedding":        {says(200, `{"capabilities":["embedding"]}`), nil, "m", "", "person"},
		"down":             {says(502, ""), nil, "m", "", "wait"},
		"wrong path":       {nil, nil, "m", "/v1", "person"},
	} {
		t.Run(name, func(t *testing.T) {
			c := Config{URL: newStub(t).on("show", tc.show).on("chat", tc.chat).URL + tc.path, Model: tc.model}
			_, probed := probe(t, c, nil)
			_, asked := open(t, c).Chat(t.Context(), hello, 0)
			assert.Equal(t, tc.outcome, outcome(probed))
			assert.Equal(t, asked, probed)
		})
	}
}
