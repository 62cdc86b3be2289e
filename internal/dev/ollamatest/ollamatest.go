// Package ollamatest is what the tests of the gateway and its providers share: a
// server that can answer wrongly, which the scripted one in modeltest cannot.
package ollamatest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/myelin/myelin/nodes/model"
)

// Hello is the least request.
var Hello = model.Request{Messages: []model.Message{{Role: model.User, Text: "hello"}}}

// The bodies of a whole answer, and of the description of a model that can chat.
const (
	Finished  = `{"message":{"content":"hi"},"done":true,"done_reason":"stop","prompt_eval_count":7,"eval_count":3}`
	ChatModel = `{"capabilities":["completion"]}`
)

// A Stub is a server whose routes a test sets byte for byte.
type Stub struct {
	*httptest.Server
	mu     sync.Mutex
	routes map[string]http.HandlerFunc
	chat   map[string]any
}

// New starts a stub that has one model, m, and answers every chat.
func New(t *testing.T) *Stub {
	t.Helper()
	s := &Stub{routes: map[string]http.HandlerFunc{
		"/api/tags": Says(200, `{"models":[{"name":"m:latest"}]}`),
		"/api/show": Says(200, ChatModel),
		"/api/chat": Says(200, Finished),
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

// On sets a route: a path, or the name of one of Ollama's calls.
func (s *Stub) On(call string, h http.HandlerFunc) *Stub {
	s.mu.Lock()
	defer s.mu.Unlock()
	if call[0] != '/' {
		call = "/api/" + call
	}
	s.routes[call] = h
	return s
}

// Says is a route with a fixed answer.
func Says(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Env is an environment with only these variables.
func Env(vars map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, ok := vars[name]
		return value, ok
	}
}

// Outcome names what a caller would do about err.
func Outcome(err error) string {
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

// Got returns the body of the last request, if that was for a model's work.
func (s *Stub) Got() map[string]any {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.chat
}
