// Package telegramtest is a Bot API server for tests, written from Telegram's
// documentation. It knows nothing of the app that it tests.
package telegramtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"
)

// The one bot that the server knows.
const (
	Secret   = "not-a-real_secret"
	Token    = "7000:" + Secret
	BotID    = 7000
	Username = "myelin_bot"
)

// A Request is a call of a method.
type Request struct {
	Method  string `json:"-"`
	Offset  int64
	Timeout int
	ChatID  int64 `json:"chat_id"`
	Text    string
}

// A Hook sees a request first, and reports whether it has dealt with it.
type Hook func(http.ResponseWriter, Request) bool

type update struct {
	ID      int64 `json:"update_id"`
	Message any   `json:"message"`
}

// A Server keeps each update until a poll with a higher offset confirms it.
type Server struct {
	URL string

	mu      sync.Mutex
	lastID  int64
	updates []update
	arrived chan struct{}
	sent    map[int64][]string
	hook    Hook
}

// New starts a server that ends with the test.
func New(t *testing.T) *Server {
	s := &Server{lastID: 500, arrived: make(chan struct{}), sent: map[int64][]string{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Say has a person write to the bot in private.
func (s *Server) Say(person int64, text string) { s.Post(person, person, map[string]any{"text": text}) }

// Post adds a message with these fields. A chat with a negative id is a group.
func (s *Server) Post(person, chat int64, message map[string]any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	kind := "private"
	if chat < 0 {
		kind = "supergroup"
	}
	message["message_id"], message["date"] = s.lastID, time.Now().Unix()
	message["from"] = map[string]any{"id": person, "is_bot": false, "first_name": "Tester"}
	message["chat"] = map[string]any{"id": chat, "type": kind}
	s.updates = append(s.updates, update{s.lastID, message})
	close(s.arrived)
	s.arrived = make(chan struct{})
}

// Unconfirmed counts the updates that the server still keeps.
func (s *Server) Unconfirmed() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.updates)
}

// Sent returns the texts that have reached a chat.
func (s *Server) Sent(chat int64) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sent[chat])
}

// Deliver puts a request's text in its chat, for a hook that then fails to answer.
func (s *Server) Deliver(r Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent[r.ChatID] = append(s.sent[r.ChatID], r.Text)
}

// Intercept sets the hook, or removes it if it is nil.
func (s *Server) Intercept(hook Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// Refuse answers with an error, and with retry_after unless that is 0.
func Refuse(w http.ResponseWriter, status int, description string, retryAfter int) {
	answer := map[string]any{"ok": false, "error_code": status, "description": description}
	if retryAfter > 0 {
		answer["parameters"] = map[string]int{"retry_after": retryAfter}
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	method, known := strings.CutPrefix(r.URL.Path, "/bot"+Token+"/")
	request := Request{Method: method}
	if !known {
		Refuse(w, http.StatusUnauthorized, http.StatusText(http.StatusUnauthorized), 0)
		return
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		Refuse(w, http.StatusBadRequest, fmt.Sprint("Bad Request: ", err), 0)
		return
	}
	s.mu.Lock()
	hook := s.hook
	s.mu.Unlock()
	if hook != nil && hook(w, request) {
		return
	}
	var result any
	switch method {
	case "getMe":
		result = map[string]any{"id": BotID, "is_bot": true, "first_name": "Myelin", "username": Username}
	case "getUpdates":
		result = s.poll(r, request)
	case "sendMessage":
		if strings.TrimSpace(request.Text) == "" || len(utf16.Encode([]rune(request.Text))) > 4096 {
			Refuse(w, http.StatusBadRequest, "Bad Request: message is empty or too long", 0)
			return
		}
		s.Deliver(request)
		result = map[string]any{"message_id": 1, "text": request.Text}
	default:
		Refuse(w, http.StatusNotFound, "Not Found", 0)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"ok": true, "result": result})
}

func (s *Server) poll(r *http.Request, request Request) []update {
	for over := time.After(time.Duration(request.Timeout) * time.Second); ; {
		s.mu.Lock()
		s.updates = slices.DeleteFunc(s.updates, func(u update) bool { return u.ID < request.Offset })
		waiting, arrived := slices.Clone(s.updates[:min(len(s.updates), 100)]), s.arrived
		s.mu.Unlock()
		if len(waiting) > 0 {
			return waiting
		}
		select {
		case <-arrived:
		case <-over:
			return []update{}
		case <-r.Context().Done():
			return nil
		}
	}
}
