package provider

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/gateway/ollamatest"
)

func TestFailures(t *testing.T) {
	for name, tc := range map[string]struct {
		chat          http.HandlerFunc
		outcome, says string
		tokens        int64
	}{
		"queue full":      {ollamatest.Says(503, `{"error":"server busy"}`), "wait", "ollama serve", 0},
		"rate limit":      {ollamatest.Says(429, ""), "wait", "busy", 0},
		"bad gateway":     {ollamatest.Says(502, "<html>\n</html>"), "wait", "ollama serve", 0},
		"gateway timeout": {ollamatest.Says(504, ""), "wait", "install Ollama", 0},
		"cut":             {cutsAfter(piece), "wait", "ollama serve", 7},
		"cut in mid-line": {cutsAfter(piece + `{"mess`), "wait", "ollama serve", 7},
		"missing model":   {ollamatest.Says(404, noModel), "person", "ollama pull m", 0},
		"missing route":   {http.NotFound, "person", "without /v1", 0},
		"unauthorised":    {ollamatest.Says(401, ""), "person", "password", 0},
		"forbidden":       {ollamatest.Says(403, "no"), "person", "password", 0},
		"cannot chat":     {ollamatest.Says(400, `{"error":"\"m\" does not support chat"}`), "person", "ollama pull " + Suggested, 0},
		"out of memory":   {ollamatest.Says(500, `{"error":"model requires more system memory"}`), "person", "smaller model", 0},
		"too long":        {ollamatest.Says(400, `{"error":"the input length exceeds the context length"}`), "refuse", "8192 tokens; shorten", 0},
		"bad schema":      {ollamatest.Says(500, `{"error":"invalid JSON schema in format"}`), "refuse", "schema", 0},
		"bad request":     {ollamatest.Says(400, `{"error":"odd"}`), "refuse", "odd", 0},
		"crash":           {ollamatest.Says(500, `{"error":"runner stopped"}`), "retry", "runner stopped", 0},
		"mid-stream":      {ollamatest.Says(200, piece+piece+`{"error":"oops"}`), "retry", "oops", 8},
		"never done":      {ollamatest.Says(200, piece), "retry", "before it finished", 7},
		"cut off":         {ollamatest.Says(200, strings.Replace(ollamatest.Finished, "stop", "length", 1)), "retry", "num_predict", 10},
		"empty":           {ollamatest.Says(200, strings.Replace(ollamatest.Finished, "hi", " ", 1)), "retry", "empty", 10},
	} {
		t.Run(name, func(t *testing.T) {
			s := ollamatest.New(t).On("chat", tc.chat)
			url := strings.Replace(s.URL, "//", "//alice:secret@", 1)
			answer, err := open(t, Config{URL: url, Model: "m"}).Chat(t.Context(), ollamatest.Hello, 0)
			require.ErrorContains(t, err, tc.says)
			assert.Equal(t, tc.outcome, ollamatest.Outcome(err))
			assert.NotRegexp(t, "alice|secret", err.Error())
			assert.Empty(t, answer.Text)
			assert.Equal(t, tc.tokens, answer.InputTokens+answer.OutputTokens)
		})
	}
}

func TestCredentialsReachTheServer(t *testing.T) {
	s := ollamatest.New(t).On("chat", func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		assert.Equal(t, "alice secret", user+" "+password)
		ollamatest.Says(200, ollamatest.Finished)(w, r)
	})
	sent(t, s, open(t, Config{URL: strings.Replace(s.URL, "//", "//alice:secret@", 1)}), ollamatest.Hello)
}

func TestDeadServerNamesTheCure(t *testing.T) {
	s := ollamatest.New(t)
	s.Close()
	_, err := probe(t, Config{}, ollamatest.Env(map[string]string{"OLLAMA_HOST": s.URL}))
	require.Equal(t, "wait", ollamatest.Outcome(err))
	for _, want := range []string{s.URL, "install Ollama", "`ollama serve`", "OLLAMA_HOST"} {
		assert.Contains(t, err.Error(), want)
	}
}

func TestUntrustedCertificateNeedsAPerson(t *testing.T) {
	s := httptest.NewTLSServer(http.NotFoundHandler())
	defer s.Close()
	_, err := probe(t, Config{URL: s.URL}, nil)
	assert.Equal(t, "person", ollamatest.Outcome(err))
}
