// Package hostedtest has stand-ins for the services that speak OpenAI's or
// Anthropic's protocol. Each refuses what its source says the real one refuses,
// and names that source. It must not know the gateway, whose beliefs it tests.
package hostedtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Key is the one key that every stand-in takes.
const Key = "sk-the-right-key-0123"

// Reasoning and Signature are what a stand-in gives beside a tool call, and wants back.
const (
	Reasoning = "I should <use> the tool."
	Signature = "c2lnbmVk+/=="
)

type object = map[string]any

// A Service is the rules and the habits of one provider.
type Service struct {
	Name string
	// Provider is the value of `provider` that speaks to it.
	Provider string
	// refuse gives nil for a request that the service takes.
	refuse func(request) *refusal
	// call gives the events that call a tool, and answer those of a text.
	call   func(tool, args string) []object
	answer func(text string) []object
}

type refusal struct {
	status int
	body   any
}

// All are the stand-ins.
var All = []Service{OpenAI, DeepSeek, Gemini, Mistral, OpenRouter, LMStudio, Anthropic}

// A request has the fields of both protocols that some service has a rule about.
type request struct {
	key      string
	Model    string
	Messages []message
	System   []object
	Tools    []struct {
		Function struct {
			Name       string
			Parameters object
		}
		Name         string
		InputSchema  object `json:"input_schema"`
		CacheControl object `json:"cache_control"`
	}
	MaxTokens       int                   `json:"max_tokens"`
	ReasoningEffort string                `json:"reasoning_effort"`
	ResponseFormat  struct{ Type string } `json:"response_format"`
}

type message struct {
	Role             string
	Content          any
	ReasoningContent *string  `json:"reasoning_content"`
	ReasoningDetails []object `json:"reasoning_details"`
	ToolCalls        []struct {
		ID           string
		ExtraContent struct {
			Google struct {
				ThoughtSignature string `json:"thought_signature"`
			}
		} `json:"extra_content"`
	} `json:"tool_calls"`
}

func (m message) blocks() (blocks []object) {
	list, _ := m.Content.([]any)
	for _, item := range list {
		block, _ := item.(object)
		blocks = append(blocks, block)
	}
	return blocks
}

// A Server is a running [Service]. Its model calls a tool if it has some and has
// called none, and otherwise answers with "Done: " and the last message.
type Server struct {
	URL string

	mu       sync.Mutex
	tool     string
	args     string
	requests []string
	refusals int
}

// Start serves s on loopback until the test ends.
func (s Service) Start(t testing.TB) *Server {
	t.Helper()
	server := &Server{args: "{}"}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			http.NotFound(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		req := request{key: strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") + r.Header.Get("X-Api-Key")}
		if !assert.NoError(t, json.Unmarshal(body, &req)) || !assert.NotEmpty(t, req.Messages) {
			return
		}
		server.mu.Lock()
		defer server.mu.Unlock()
		server.requests = append(server.requests, string(body))
		if refused := s.refuse(req); refused != nil {
			server.refusals++
			w.WriteHeader(refused.status)
			_ = json.NewEncoder(w).Encode(refused.body)
			return
		}
		for _, event := range server.reply(s, req) {
			data, _ := json.Marshal(event)
			_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
		}
	}))
	t.Cleanup(listener.Close)
	server.URL = listener.URL
	return server
}

func (s *Server) reply(service Service, req request) []object {
	last := fmt.Sprint(req.Messages[len(req.Messages)-1].Content)
	answered := req.Messages[len(req.Messages)-1].Role == "tool" || strings.Contains(last, "tool_result") || strings.Contains(last, "The result of")
	if len(req.Tools) == 0 || answered {
		return service.answer("Done: " + last)
	}
	tool := s.tool
	if tool == "" {
		tool = req.Tools[0].Function.Name + req.Tools[0].Name
	}
	return service.call(tool, s.args)
}

// Uses sets the tool that the model calls, which is otherwise the first, with no arguments.
func (s *Server) Uses(tool, args string) *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tool, s.args = tool, args
	return s
}

// Requests returns the bodies of the requests so far.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Refusals counts the requests that were refused.
func (s *Server) Refusals() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refusals
}

// anySchema reports whether schema, or one inside it, has a fault.
func anySchema(schema object, faulty func(object) bool) bool {
	if schema == nil {
		return false
	}
	inner, _ := schema["anyOf"].([]any)
	inner = append(slices.Clone(inner), schema["items"])
	properties, _ := schema["properties"].(object)
	for _, property := range properties {
		inner = append(inner, property)
	}
	return faulty(schema) || slices.ContainsFunc(inner, func(one any) bool {
		sub, _ := one.(object)
		return anySchema(sub, faulty)
	})
}

func hasChoice(schema object) bool {
	return schema["anyOf"] != nil || schema["oneOf"] != nil || schema["allOf"] != nil
}

func lacksItems(schema object) bool { return schema["type"] == "array" && schema["items"] == nil }
