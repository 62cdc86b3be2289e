package provider

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/myelin/myelin/internal/base/webclient"
)

const (
	connectTimeout = 5 * time.Second
	// A line holds a few tokens, or all of a batch's vectors. A stream's framing
	// takes some 300 bytes for each token.
	longestLine  = 16 << 20
	longestReply = 64 << 20
)

var (
	errLongLine  = fmt.Errorf("the server sent a line of over %d MiB, and was cut off", longestLine>>20)
	errLongReply = fmt.Errorf("the server sent a reply of over %d MiB, and was cut off", longestReply>>20)
)

// newHTTPClient limits only the connecting, since an answer can take minutes.
// A connection costs nothing beside a model call, and one that is not kept can
// neither go stale nor outlive a server, which has no Close.
func newHTTPClient(s settings) *http.Client {
	rules := webclient.Rules{AnyAddress: true, DialTimeout: connectTimeout, TLSTimeout: connectTimeout, OnlyHTTP1: true}
	return rules.ClientOver(transport{s, rules.Transport()})
}

// transport gives the three protocols one kind of failure, and keeps facts that
// a client loses: Retry-After, the status of a failure with an empty body, and that
// a connection broke in mid-line.
type transport struct {
	settings
	next http.RoundTripper
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if t.provider == Ollama {
		if err := t.completeForOllama(req); err != nil {
			return nil, err
		}
	}
	if req.URL.RawQuery == "" {
		req.URL.RawQuery = t.address.url.RawQuery
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, &linkError{err}
	}
	if resp.StatusCode < http.StatusBadRequest && !leadsAway(req, resp) {
		body := &wholeLines{Closer: resp.Body, from: bufio.NewReader(resp.Body), room: longestReply}
		if strings.HasSuffix(req.URL.Path, "/api/pull") { // its progress may go on for hours, and is not kept
			body.room = math.MaxInt64
		}
		resp.Body = body
		return resp, nil
	}
	defer func() { _ = resp.Body.Close() }()
	return nil, readFailure(resp, t.secrets())
}

// completeForOllama adds what its client has no place for.
func (t transport) completeForOllama(req *http.Request) error {
	if t.key != "" {
		req.Header.Set("Authorization", "Bearer "+t.key)
	}
	if req.URL.Host == unsignedHost {
		req.URL.Host, req.Host = t.address.url.Host, cloudHost
	}
	if route := path.Base(req.URL.Path); len(t.extra) == 0 || req.Body == nil || route != "chat" && route != "embed" {
		return nil
	}
	defer req.Body.Close()
	var own map[string]json.RawMessage
	if err := json.NewDecoder(req.Body).Decode(&own); err != nil {
		return err
	}
	all := object{}
	for name, value := range own {
		all[name] = value
	}
	maps.Copy(all, t.extra)
	body, err := json.Marshal(all)
	req.Body, req.GetBody, req.ContentLength = io.NopCloser(bytes.NewReader(body)), nil, int64(len(body))
	return err
}

// leadsAway finds a redirect that would hand the key and the prompt to a server
// that nobody named.
func leadsAway(req *http.Request, resp *http.Response) bool {
	if !isRedirect(resp.StatusCode) {
		return false
	}
	to, err := resp.Location()
	return err != nil || to.Host != req.URL.Host || to.Scheme != req.URL.Scheme
}

// A linkError is a connection that could not be made, or that broke.
type linkError struct{ cause error }

func (e *linkError) Error() string { return e.cause.Error() }
func (e *linkError) Unwrap() error { return e.cause }

// wholeLines withholds the part of a line that came before a break, and bounds a reply.
type wholeLines struct {
	io.Closer
	from *bufio.Reader
	line []byte
	room int64
	// fault stays, since a client may read on after it.
	fault error
}

func (w *wholeLines) Read(p []byte) (int, error) {
	for len(w.line) == 0 {
		if w.fault != nil {
			return 0, w.fault
		}
		w.line, w.fault = w.next()
	}
	n := copy(p, w.line)
	w.line = w.line[n:]
	return n, nil
}

func (w *wholeLines) next() (line []byte, err error) {
	for {
		piece, err := w.from.ReadSlice('\n')
		switch w.room -= int64(len(piece)); {
		case w.room < 0:
			return nil, errLongReply
		case len(line)+len(piece) > longestLine:
			return nil, errLongLine
		case err == nil, errors.Is(err, io.EOF):
			return append(line, piece...), err
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, &linkError{err}
		}
		line = append(line, piece...)
	}
}
