package gateway

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/nodes/model"
)

var hello = model.Request{Messages: []model.Message{{Role: model.User, Text: "hello"}}}

const (
	finished  = `{"message":{"content":"hi"},"done":true,"done_reason":"stop","prompt_eval_count":7,"eval_count":3}`
	chatModel = `{"capabilities":["completion"]}`
)

// A stub is a server whose routes a test sets byte for byte.
type stub struct {
	*httptest.Server
	mu     sync.Mutex
	routes map[string]http.HandlerFunc
	chat   map[string]any
}

func newStub(t *testing.T) *stub {
	t.Helper()
	s := &stub{routes: map[string]http.HandlerFunc{
		"/api/tags": says(200, `{"models":[{"name":"m:latest"}]}`),
		"/api/show": says(200, chatModel),
		"/api/chat": says(200, finished),
	}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var chat map[string]any
		if r.URL.Path == "/api/chat" {
			body, _ := io.ReadAll(r.Body)
			assert.NoError(t, json.Unmarshal(body, &chat))
		}
		s.mu.Lock()
		route := s.routes[r.URL.Path]
		s.chat = chat
		s.mu.Unlock()
		if route == nil {
			route = http.NotFound
		}
		route(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

// sent makes a call that must succeed, and returns what the server got.
func (s *stub) sent(t *testing.T, m model.Model, req model.Request) map[string]any {
	t.Helper()
	_, err := m.Chat(t.Context(), req)
	require.NoError(t, err)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.chat
}

func says(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func envOf(vars map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, ok := vars[name]
		return value, ok
	}
}
