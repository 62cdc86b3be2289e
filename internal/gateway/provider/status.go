package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/myelin/myelin/internal/retryafter"
)

const (
	maxErrorBody = 64 << 10
	maxErrorText = 1024
	maxRetryIn   = 24 * time.Hour
)

// A statusError is a server's own report of a failure.
type statusError struct {
	status int
	// code joins the names that the server has for the failure.
	code, message string
	retryIn       time.Duration
}

func (e statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("%d %s", e.status, http.StatusText(e.status)))
	if e.message != "" {
		text += ": " + e.message
	}
	return text
}

func readFailure(resp *http.Response, hidden secrets) statusError {
	// The status says enough when the body cannot be read.
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
	failure := statusError{status: resp.StatusCode, retryIn: retryafter.Parse(resp.Header.Get("Retry-After"), time.Now(), maxRetryIn)}
	if !strings.Contains(resp.Header.Get("Content-Type"), "html") || json.Valid(body) {
		failure.code, failure.message = parseFailure(body)
	}
	// A key that was cut in two would no longer be found.
	failure.message = strings.Join(strings.Fields(hidden.remove(failure.message)), " ")
	if len(failure.message) > maxErrorText {
		failure.message = strings.ToValidUTF8(failure.message[:maxErrorText], "") + "..."
	}
	return failure
}

// parseFailure reads Ollama's bare text under "error", the object that OpenAI
// and Anthropic put there, and the same object at the top, as older vLLM has it.
func parseFailure(body []byte) (code, message string) {
	var fields map[string]any
	if json.Unmarshal(body, &fields) != nil {
		return "", string(body)
	}
	switch inner := fields["error"].(type) {
	case string:
		return "", inner
	case map[string]any:
		fields = inner
	}
	kind, _ := fields["type"].(string)
	code, _ = fields["code"].(string)
	message, _ = fields["message"].(string)
	if limit, ok := fields["n_ctx"].(float64); ok {
		// llama.cpp gives the sizes beside its message.
		message += fmt.Sprintf(" (the prompt has %v tokens and the context %.0f)", fields["n_prompt_tokens"], limit)
	}
	return kind + " " + code, cmp.Or(message, string(body))
}
