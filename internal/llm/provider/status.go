package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/myelin/myelin/internal/base/webclient"
	"github.com/myelin/myelin/internal/base/wording"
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
	// inStream is set for a failure that came after a 200.
	inStream bool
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
	var failure statusError
	if !strings.Contains(resp.Header.Get("Content-Type"), "html") || json.Valid(body) {
		failure = parseFailure(body)
	}
	failure.status, failure.retryIn = resp.StatusCode, webclient.RetryAfter(resp.Header.Get("Retry-After"), time.Now(), maxRetryIn)
	return failure.shortened(hidden)
}

func (e statusError) shortened(hidden secrets) statusError {
	// A key that was cut in two would no longer be found.
	e.message = wording.OneLine(hidden.remove(e.message))
	if len(e.message) > maxErrorText {
		e.message = wording.FirstBytes(e.message, maxErrorText) + "..."
	}
	return e
}

// parseFailure reads Ollama's bare text under "error", the object that OpenAI
// and Anthropic put there, the same object at the top, as older vLLM has it, and
// Gemini's list of one. A code that is a status becomes the status.
func parseFailure(body []byte) statusError {
	var fields object
	if json.Unmarshal(firstOfList(body), &fields) != nil {
		return statusError{message: string(body)}
	}
	switch inner := fields["error"].(type) {
	case string:
		return statusError{message: inner}
	case object:
		fields = inner
	}
	text := func(of object, key string) string {
		value, _ := of[key].(string)
		return value
	}
	failure := statusError{
		code:    text(fields, "type") + " " + text(fields, "code") + " " + text(fields, "status"),
		message: cmp.Or(text(fields, "message"), string(body)),
	}
	if n, _ := strconv.Atoi(fmt.Sprint(fields["code"])); n >= 400 && n < 600 {
		failure.status = n
	}
	if limit, ok := fields["n_ctx"].(float64); ok {
		// llama.cpp gives the sizes beside its message.
		failure.message += fmt.Sprintf(" (the prompt has %v tokens and the context %.0f)", fields["n_prompt_tokens"], limit)
	}
	// OpenRouter says only "Provider returned error", and quotes the provider here.
	if metadata, _ := fields["metadata"].(object); text(metadata, "raw") != "" {
		failure.message += ": " + text(metadata, "raw")
	}
	return failure
}

func firstOfList(body []byte) []byte {
	if items, opener := membersOf(body); opener == '[' && len(items) > 0 {
		return items[0].value
	}
	return body
}

// reportsFailure tells a failure from an answer, in a reply whose status was 200.
func reportsFailure(body []byte) bool {
	var report struct {
		Error  json.RawMessage
		Object string
	}
	return bytes.Contains(body, []byte(`"error"`)) && json.Unmarshal(firstOfList(body), &report) == nil &&
		(isGiven(report.Error) && len(report.Error) > len(`""`) || report.Object == "error")
}

// inStream gives a failure that came after a 200 the status that it would have had.
func inStream(body []byte) statusError {
	failure := parseFailure(body)
	failure.inStream = true
	switch {
	case failure.status != 0:
	case mentions(failure.code, "overloaded", "unavailable"):
		failure.status = http.StatusServiceUnavailable
	case mentions(failure.code, "rate_limit"):
		failure.status = http.StatusTooManyRequests
	case mentions(failure.code, "invalid_request", "badrequest"):
		failure.status = http.StatusBadRequest
	default:
		failure.status = http.StatusInternalServerError
	}
	return failure
}
