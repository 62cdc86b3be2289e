// Package transient tells the faults of a request over HTTP that may pass by
// themselves. It knows nothing of whether a repeat is safe.
package transient

import (
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/base/webclient"
)

// Status judges an answer that is no success.
func Status(code int) tool.Retry {
	switch code {
	case http.StatusRequestTimeout, http.StatusTooEarly, http.StatusTooManyRequests:
		return tool.RetrySoon
	case http.StatusNotImplemented, http.StatusHTTPVersionNotSupported:
		return tool.RetryByHand
	}
	if code >= http.StatusInternalServerError {
		return tool.RetrySoon
	}
	return tool.RetryByHand
}

// Refused is the failure of a request that is safe to repeat, and got this response.
func Refused(response *http.Response, message string) *tool.Failure {
	pause := webclient.RetryAfter(response.Header.Get("Retry-After"), time.Now(), 24*time.Hour)
	return &tool.Failure{Message: message, Retry: Status(response.StatusCode), RetryIn: pause}
}

// Error judges why a request got no whole answer.
func Error(err error) tool.Retry {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return tool.RetryByHand
	}
	timed, _ := errors.AsType[net.Error](err)
	if timed != nil && timed.Timeout() || errors.As(err, new(*net.OpError)) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return tool.RetrySoon
	}
	return tool.RetryByHand
}
