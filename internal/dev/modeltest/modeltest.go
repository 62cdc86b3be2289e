// Package modeltest is a scripted Ollama server for tests, on loopback. It knows
// Ollama's wire format, and must not know the gateway or the circuit.
package modeltest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/myelin/myelin/nodes/model"
)

// Model is the one model that a [Server] lists. It answers to any other name too.
const Model = "scripted:latest"

// A Call is one chat request.
type Call struct {
	Messages []model.Message
	Schema   json.RawMessage
	// Tools are the names of those on offer; see [WireName].
	Tools []string
}

// Text is the text of every message, joined by newlines.
func (c Call) Text() string {
	texts := make([]string, len(c.Messages))
	for i, m := range c.Messages {
		texts[i] = m.Text
	}
	return strings.Join(texts, "\n")
}

// Last is the text of the last message.
func (c Call) Last() string {
	if len(c.Messages) == 0 {
		return ""
	}
	return c.Messages[len(c.Messages)-1].Text
}

// A Server answers chat requests from a script. It counts a word as a token.
type Server struct {
	// URL is a value for OLLAMA_HOST.
	URL string

	answer func(Call) string
	http   *httptest.Server

	mu    sync.Mutex
	calls []Call
	down  bool
}

// New starts a server that ends with the test. answer may block, and runs on
// the server's goroutines, several at once if the calls overlap.
func New(t testing.TB, answer func(Call) string) *Server {
	t.Helper()
	s := &Server{answer: answer}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/tags", serveTags)
	mux.HandleFunc("POST /api/show", serveShow)
	mux.HandleFunc("POST /api/chat", s.serveChat)
	s.http = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.isDown() {
			// net/http closes the connection without a reply.
			panic(http.ErrAbortHandler)
		}
		mux.ServeHTTP(w, r)
	}))
	s.URL = s.http.URL
	t.Cleanup(func() {
		s.Stop()
		s.http.Close()
	})
	return s
}

// Calls returns the chat requests so far, oldest first, including any that are
// still being answered.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Stop cuts every connection, those with a call under way too, until
// [Server.Start]. The port stays bound, so that nothing else can take it.
func (s *Server) Stop() {
	s.setDown(true)
	s.http.CloseClientConnections()
}

// Start brings a stopped server back at the same URL.
func (s *Server) Start() { s.setDown(false) }

func (s *Server) setDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
}

func (s *Server) isDown() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.down
}

func (s *Server) record(call Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, call)
}
