package modeltest

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/ollama/ollama/api"

	"github.com/myelin/myelin/nodes/model"
)

func serveTags(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, api.ListResponse{Models: []api.ListModelResponse{{Name: Model, Model: Model, Size: 1}}})
}

func serveShow(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, map[string]any{
		"capabilities": []string{"completion", "tools"},
		"model_info":   map[string]any{"general.architecture": "llama", "llama.context_length": 131072},
	})
}

func (s *Server) serveChat(w http.ResponseWriter, r *http.Request) {
	// net/http notices a client that has gone only once the body is read to its end.
	body, err := io.ReadAll(r.Body)
	var req api.ChatRequest
	if err == nil {
		err = json.Unmarshal(body, &req)
	}
	if err != nil {
		reply(w, http.StatusBadRequest, map[string]string{"error": err.Error()})
		return
	}
	call := Call{Schema: req.Format}
	for _, m := range req.Messages {
		call.Messages = append(call.Messages, model.Message{Role: model.Role(m.Role), Text: m.Content})
	}
	for _, t := range req.Tools {
		call.Tools = append(call.Tools, t.Function.Name)
	}
	s.record(call)

	// A script that still blocks when its test ends must not hold up the clean-up.
	answered := make(chan string, 1)
	go func() { answered <- s.answer(call) }()
	select {
	case <-r.Context().Done():
	case text := <-answered:
		message, err := messageOf(text)
		if err != nil {
			reply(w, http.StatusBadRequest, map[string]string{"error": "the script's arguments are no JSON object: " + err.Error()})
			return
		}
		reply(w, http.StatusOK, api.ChatResponse{
			Model:      req.Model,
			Message:    message,
			Done:       true,
			DoneReason: "stop",
			Metrics:    api.Metrics{PromptEvalCount: len(strings.Fields(call.Text())), EvalCount: len(strings.Fields(text))},
		})
	}
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// A failed write is a client that has gone, which tests cause on purpose.
	_ = json.NewEncoder(w).Encode(body)
}
