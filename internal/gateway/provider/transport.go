package provider

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
)

const (
	connectTimeout = 5 * time.Second
	maxErrorBody   = 1024
)

// newHTTPClient limits only the connecting, since an answer can take minutes.
// A connection costs nothing beside a model call, and one that is not kept can
// neither go stale nor outlive a set, which has no Close.
func newHTTPClient() *http.Client {
	return &http.Client{Transport: transport{&http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		DisableKeepAlives:   true,
	}}}
}

// transport keeps two facts that Ollama's streaming client loses: the status
// of a failure with an empty body, and that a connection broke in mid-line.
type transport struct{ next http.RoundTripper }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, &linkError{err}
	}
	if resp.StatusCode < http.StatusBadRequest {
		resp.Body = &wholeLines{Closer: resp.Body, from: bufio.NewReader(resp.Body)}
		return resp, nil
	}
	defer func() { _ = resp.Body.Close() }()

	// The status says enough when the body cannot be read.
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
	var failure api.StatusError
	if json.Unmarshal(body, &failure) != nil && !strings.Contains(resp.Header.Get("Content-Type"), "html") {
		failure.ErrorMessage = strings.Join(strings.Fields(string(body)), " ")
	}
	failure.StatusCode, failure.Status = resp.StatusCode, resp.Status
	return nil, failure
}

// A linkError is a connection that could not be made, or that broke.
type linkError struct{ cause error }

func (e *linkError) Error() string { return e.cause.Error() }
func (e *linkError) Unwrap() error { return e.cause }

// wholeLines withholds the part of a line that came before a break.
type wholeLines struct {
	io.Closer
	from *bufio.Reader
	line []byte
}

func (w *wholeLines) Read(p []byte) (int, error) {
	if len(w.line) == 0 {
		line, err := w.from.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, &linkError{err}
		}
		if len(line) == 0 {
			return 0, io.EOF
		}
		w.line = line
	}
	n := copy(p, w.line)
	w.line = w.line[n:]
	return n, nil
}
