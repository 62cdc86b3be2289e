package provider

import (
	"bytes"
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
		if r.Method == http.MethodPost && r.URL.Path != "/api/show" {
			body, _ := io.ReadAll(r.Body)
			assert.NoError(t, json.Unmarshal(body, &chat))
			r.Body = io.NopCloser(bytes.NewReader(body))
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
	if call[0] != '/' {
		call = "/api/" + call
	}
	s.routes[call] = h
	return s
}

// sent makes a call that must succeed, and returns what the server got.
func (s *stub) sent(t *testing.T, m Server, req model.Request) map[string]any {
	t.Helper()
	_, err := m.Chat(t.Context(), req, 0)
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

func open(t *testing.T, c Config) Server {
	t.Helper()
	require.NotEmpty(t, c.URL, "a test must never reach the default port")
	s, err := New(c, nil)
	require.NoError(t, err)
	return s
}

// probe says what a call would meet, without making one.
func probe(t *testing.T, c Config, env func(string) (string, bool)) (string, error) {
	t.Helper()
	s, err := New(c, env)
	require.NoError(t, err)
	info, err := s.Describe(t.Context())
	if err == nil {
		err = info.CannotChat
	}
	return info.Name, err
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
