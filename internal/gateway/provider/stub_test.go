package provider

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
	piece     = `{"message":{"content":"a "}}` + "\n"
	chatModel = `{"capabilities":["completion"]}`
	noModel   = `{"error":"model 'm' not found"}`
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

func (s *stub) on(call string, h http.HandlerFunc) *stub {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes["/api/"+call] = h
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

func cutsAfter(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, body)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
}

func envOf(vars map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, ok := vars[name]
		return value, ok
	}
}

func open(t *testing.T, c Config) model.Model {
	t.Helper()
	require.NotEmpty(t, c.URL, "a test must never reach the default port")
	set, err := New(map[string]Config{model.Default: c}, nil)
	require.NoError(t, err)
	return set[model.Default]
}

// outcome names what a caller would do about err.
func outcome(err error) string {
	switch e := err.(type) { //nolint:errorlint // the gateway returns these unwrapped
	case nil:
		return "answer"
	case *model.Refused:
		return "refuse"
	case *model.Unavailable:
		if e.NeedsPerson {
			return "person"
		}
		return "wait"
	}
	return "retry"
}
