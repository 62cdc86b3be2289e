package webclient

import (
	"errors"
	"net/http"
)

var errMalformed = errors.New("it redirects to an address that is not valid")

// RedirectCheck refuses a redirect that is no URL. A client would quote it, and it tends
// to repeat the request's path and query, where a key may be.
type RedirectCheck struct{ http.RoundTripper }

// RoundTrip implements [http.RoundTripper].
func (c RedirectCheck) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := c.RoundTripper.RoundTrip(r)
	if err != nil || response.StatusCode/100 != 3 {
		return response, err
	}
	if _, err := r.URL.Parse(response.Header.Get("Location")); err != nil {
		_ = response.Body.Close() // nothing of it is read
		return nil, errMalformed
	}
	return response, nil
}
